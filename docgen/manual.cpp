#include "docgen/manual.h"

#include <cstdio>
#include <regex>

#include "docgen/within.h"
#include "generators/declaration/text_file.h"

namespace raglan::docgen {
namespace {

std::string output_of(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the manual's commands are meant for a shell.
  std::FILE* const pipe = popen(("exec 2>&1; " + command).c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start a shell");
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  if (pclose(pipe) != 0) throw std::invalid_argument(command + " failed: " + output);
  return output;
}

/// A command goes on after a line that ends in a backslash.
std::string transcript_of(const std::vector<std::string>& lines) {
  std::string text;
  std::string command;
  for (const std::string& line : lines) {
    if (command.empty() && !line.starts_with("$ ")) continue;
    command += line + '\n';
    if (line.ends_with('\\')) continue;
    text += command + output_of(command.substr(2));
    command.clear();
  }
  return text + "```\n";
}

std::string quoted_file(const std::string& path) {
  const std::string text = gen::text_in(std::filesystem::path(RAGLAN_SOURCE_DIR) / path);
  if (text.empty()) throw std::invalid_argument("there is no file " + path);
  return fenced("cpp", text);
}

}  // namespace

void add_manual_page(const std::string& path, const std::string& text, Files& files) {
  const std::regex marker(R"(<!-- (snippet|file): (\S+) -->)");
  const std::regex typed_code(R"(\s*(```+|~~~+)\s*(c|cc|cpp|cxx|c\+\+|h|hpp)?(\s.*)?)", std::regex::icase);
  std::istringstream input(text);
  std::string page;
  int number = 0;
  const auto lines_until = [&](const std::string& end) {
    std::vector<std::string> lines;
    for (std::string line; ++number, std::getline(input, line); lines.push_back(line)) {
      if (line == end) return lines;
      if (std::regex_match(line, marker) && !end.starts_with('`')) break;
    }
    throw std::invalid_argument("it has no " + end);
  };

  for (std::string line; ++number, std::getline(input, line);) {
    page += line + '\n';
    within(path + ":" + std::to_string(number), [&] {
      if (std::smatch parts; std::regex_match(line, parts, marker)) {
        lines_until("<!-- end -->");
        page += '\n' + (parts[1] == "file" ? quoted_file(parts[2]) : shown_snippet(parts[2], path, files)) +
                "<!-- end -->\n";
      } else if (line == "```console") {
        page += transcript_of(lines_until("```"));
      } else if (std::regex_match(line, typed_code)) {
        throw std::invalid_argument(
            "C++ must come from a snippet or a file, and any other block must name its language");
      } else if (line.starts_with("```")) {
        page += gen::join(lines_until("```"), "\n") + "\n```\n";
      }
    });
  }
  files[path] = page;
}

}  // namespace raglan::docgen
