#include "docgen/manual.h"

#include <cstdio>
#include <regex>

#include "docgen/within.h"
#include "generators/interface/text/text.h"

namespace raglan::docgen {
namespace {

using Lines = std::vector<std::string>;

const std::filesystem::path sources = RAGLAN_SOURCE_DIR;

void require(bool holds, const std::string& problem) {
  if (!holds) throw std::invalid_argument(problem);
}

bool has_fence(const std::string& line) {
  return line.find("```") != std::string::npos || line.find("~~~") != std::string::npos;
}

std::string trimmed(const std::string& line) { return line.substr(0, line.find_last_not_of(" \t") + 1); }

std::string output_of(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the manual's commands are meant for a shell.
  std::FILE* const pipe = popen(("exec 2>&1; " + command).c_str(), "r");
  require(pipe != nullptr, "cannot start a shell");
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  require(pclose(pipe) == 0, command + " failed: " + output);
  require(!has_fence(output), command + " printed a fence");
  return output.empty() || output.ends_with('\n') ? output : output + '\n';
}

/// Runs the commands of a console block, and returns each followed by its output. A trailing backslash
/// continues a command on the next line. All other lines are old output, and are dropped.
std::string transcript_of(const Lines& lines) {
  require(!lines.empty() && lines[0].starts_with("$ "), "a console block starts with a command");
  std::string text;
  std::string command;
  for (const std::string& line : lines) {
    if (command.empty() && !line.starts_with("$ ")) continue;
    command += line + '\n';
    if (line.ends_with('\\')) continue;
    text += command + output_of(command.substr(2));
    command.clear();
  }
  require(command.empty(), "the last command does not end");
  return text;
}

std::string quoted_file(const std::string& path) {
  static const std::regex built(
      R"((examples|generators|runtime|schedules|tests)/[\w/]+(\.op)?\.(c|cpp|h|py))");
  require(std::regex_match(path, built) && std::filesystem::exists(sources / path),
          path + " is no source file of the build");
  return fenced(path.ends_with(".c")    ? "c"
                : path.ends_with(".py") ? "python"
                                        : "cpp",
                gen::text_in(sources / path));
}

void check_paths(const std::string& line) {
  static const std::regex path(
      "`((bench|bindings|cmake|docgen|examples|generators|io|models|runtime|schedules|tests|tools)/[a-z0-9_./"
      "]*)`");
  for (std::sregex_iterator at(line.begin(), line.end(), path), end; at != end; ++at) {
    require(std::filesystem::exists(sources / at->str(1)), "there is no " + at->str(1));
  }
}

/// Regenerates the code in one page. It throws on any ambiguous markup, so that it never overwrites prose.
class PageReader {
 public:
  PageReader(std::string path, const std::string& text)
      : path_(std::move(path)), lines_(gen::split(text, '\n')) {
    if (lines_.back().empty()) lines_.pop_back();
  }

  void refresh(Files& files) {
    std::string page;
    while (next_ < lines_.size()) {
      page += lines_[next_++] + '\n';
      page += within(path_ + ":" + std::to_string(next_), [&] { return regenerate_block(files); });
    }
    files[path_] = page;
  }

 private:
  /// If the line just read is a marker or an opening fence, consumes that block and returns its new text.
  std::string regenerate_block(Files& files) {
    static const std::regex marker(R"(<!-- (snippet|file): (\S+) -->)");
    static const std::regex near_marker(R"(<!--\s*(snippet|file|end)\b)", std::regex::icase);
    static const std::regex opening("```(cmake|console|ini|json|python|sh|text)");
    const std::string line = trimmed(lines_[next_ - 1]);
    if (std::smatch parts; std::regex_match(line, parts, marker)) {
      skip_old_quotation();
      const std::string name = parts[2];
      return '\n' + (parts[1] == "file" ? quoted_file(name) : shown_snippet(name, name, path_, files)) +
             "<!-- end -->\n";
    }
    if (std::regex_match(line, opening)) {
      return (line == "```console" ? transcript_of(block()) : gen::join(block(), "\n") + '\n') + "```\n";
    }
    const bool is_indented_code = (line.starts_with("    ") || line.starts_with('\t')) &&
                                  (next_ == 1 || trimmed(lines_[next_ - 2]).empty());
    require(
        !has_fence(line) && !is_indented_code,
        "C++ must come from a snippet or a file; any other block is fenced, as cmake, console, ini, json, "
        "python, sh or text");
    require(!std::regex_search(line, near_marker), "this marker is misspelt or out of place");
    check_paths(line);
    return "";
  }

  const std::string& take(const std::string& awaited) {
    require(next_ < lines_.size(), "it has no " + awaited);
    return lines_[next_++];
  }

  Lines block() {
    Lines lines;
    while (lines.empty() || !has_fence(lines.back())) lines.push_back(take("closing fence"));
    require(trimmed(lines.back()) == "```", "its closing fence must be three backticks alone");
    lines.pop_back();
    return lines;
  }

  void skip_old_quotation() {
    for (std::string line; (line = trimmed(take("<!-- end -->"))) != "<!-- end -->";) {
      if (line.starts_with("```")) {
        block();
      } else {
        require(line.empty() || line.starts_with("!["), "there is prose before its <!-- end -->: " + line);
      }
    }
  }

  std::string path_;
  Lines lines_;
  std::size_t next_ = 0;
};

}  // namespace

void add_manual_page(const std::string& path, const std::string& text, Files& files) {
  PageReader(path, text).refresh(files);
}

}  // namespace raglan::docgen
