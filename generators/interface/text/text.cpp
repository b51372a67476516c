#include "generators/interface/text/text.h"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <stdexcept>

namespace raglan::gen {

std::string text_in(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

void write_if_changed(const std::filesystem::path& path, const std::string& text) {
  if (text_in(path) == text) return;
  std::filesystem::create_directories(path.parent_path());
  if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

std::string fill_pattern(std::string_view pattern, const std::vector<std::string>& values) {
  if (std::ranges::count(pattern, '$') != std::ssize(values)) {
    throw std::logic_error("wrong number of values for: " + std::string(pattern));
  }
  std::string text;
  auto next = values.begin();
  for (const char c : pattern) text += c == '$' ? *next++ : std::string(1, c);
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) c == separator ? parts.emplace_back() : parts.back() += c;
  return parts;
}

std::string camel_case(const std::string& snake_case) {
  std::string text;
  char previous = '_';
  for (const char c : snake_case) {
    if (c != '_') text += previous == '_' ? static_cast<char>(std::toupper(c)) : c;
    previous = c;
  }
  return text;
}

std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') literal += '\\';
    literal += c == '\n' ? 'n' : c;
  }
  return literal + '"';
}

Code& Code::paragraph(const std::string& prefix, const std::string& prose) {
  constexpr std::size_t columns = 100;
  std::istringstream words(prose);
  std::string row;
  for (std::string word; words >> word;) {
    if (!row.empty() && prefix.size() + row.size() + word.size() >= columns) {
      line("$$", prefix, row);
      row.clear();
    }
    row += row.empty() ? word : " " + word;
  }
  return line("$$", prefix, row);
}

}  // namespace raglan::gen
