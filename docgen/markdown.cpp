#include "docgen/markdown.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "generators/interface/text/text.h"

namespace raglan::docgen {
namespace {

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Whether `text[at]` would start a Markdown heading, list or horizontal rule.
bool starts_block(std::string_view text, std::size_t at) {
  const std::size_t first = text.find_first_not_of(' ');
  const char c = text[at];
  if (c == '.' || c == ')') return at > first && text.find_first_not_of("0123456789", first) == at;
  return at == first && (c == '#' || c == '+' || c == '-' || c == '=');
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool inside_word = at > 0 && at + 1 < text.size() && is_word(text[at - 1]) && is_word(text[at + 1]);
    const bool takes_backslash =
        std::string_view("\\`*[]").find(c) != std::string_view::npos || (c == '_' && !inside_word);
    if (c == '<' || c == '>' || c == '&') {
      safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
    } else if (c == '|' || c == '$' || c == '~' || starts_block(text, at)) {
      // Dialects disagree on whether a backslash escapes these.
      safe += "&#" + std::to_string(c) + ";";
    } else {
      safe += takes_backslash ? std::string{'\\', c} : std::string{c == '\n' ? ' ' : c};
    }
  }
  return safe;
}

std::string code_span(std::string_view text) {
  if (text.empty()) return "";
  if (text.find_first_of("|`\n") != std::string_view::npos) return "<code>" + escaped(text) + "</code>";
  return "`" + std::string(text) + "`";
}

std::string prose(const std::string& text, const std::function<std::string(std::string_view)>& mark) {
  const std::vector<std::string> parts = gen::split(text, '`');
  std::string markdown = escaped(parts[0]);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    // The temporary comma stops `escaped` from treating a later part as the start of a line.
    markdown += i % 2 == 1 ? mark(parts[i]) : escaped("," + parts[i]).substr(1);
  }
  return markdown;
}

std::string fenced(const std::string& language, const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence + language + '\n' + text.substr(0, text.find_last_not_of('\n') + 1) + '\n' + fence + "\n\n";
}

std::string table(const Row& headings, const std::vector<Row>& rows) {
  std::vector<Row> lines{headings, Row(headings.size(), "---")};
  lines.insert(lines.end(), rows.begin(), rows.end());
  for (auto column = std::ssize(headings) - 1; column >= 0; --column) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return !row.at(column).empty(); })) continue;
    for (Row& line : lines) line.erase(line.begin() + column);
  }
  std::string text;
  for (const Row& line : lines) text += "| " + gen::join(line, " | ") + " |\n";
  return text + '\n';
}

std::string shown_snippet(const std::string& name, const std::string& title, const std::string& page,
                          Files& files, const std::string& python) {
  const SnippetResult outcome = run_snippet(name);
  if (!outcome.refusal.empty()) throw std::invalid_argument("it was refused: " + outcome.refusal);
  std::string text = fenced("cpp", outcome.code) + (python.empty() ? "" : fenced("python", python)) +
                     (outcome.printed.empty() ? "" : fenced("text", outcome.printed));
  if (outcome.picture.empty()) return text;
  const std::filesystem::path picture = "docs/pictures/" + name + ".svg";
  files[picture] = generated_mark + '\n' + outcome.picture;
  const std::filesystem::path link = picture.lexically_relative(std::filesystem::path(page).parent_path());
  return text + "![A picture of the rows: " + prose(title) + "](" + link.string() + ")\n\n";
}

}  // namespace raglan::docgen
