// Text for the programs that run during the build: the emitter, the kernel compiler and docgen.
#pragma once

#include <filesystem>
#include <functional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace raglan::gen {

/// The file's text, which is empty if there is no such file.
std::string text_in(const std::filesystem::path& path);
/// Leaves an unchanged file alone, so that what includes it is not rebuilt.
void write_if_changed(const std::filesystem::path& path, const std::string& text);

/// `format`, for values that are text already.
std::string fill_pattern(std::string_view pattern, const std::vector<std::string>& values);

std::string to_text(const auto& value) { return (std::ostringstream() << value).str(); }

/// `pattern` with each `$` replaced by the next of `values`. The patterns are mostly C++ and C, where the
/// usual `{}` would need every brace doubled.
std::string format(std::string_view pattern, const auto&... values) {
  return fill_pattern(pattern, {to_text(values)...});
}

/// `text_of(item)` for each of `items`, with `separator` between them.
template <class Items = std::vector<std::string>, class TextOf = std::identity>
std::string join(const Items& items, std::string_view separator = ", ", const TextOf& text_of = {}) {
  std::ostringstream text;
  for (std::string_view before; const auto& item : items) {
    text << std::exchange(before, separator) << std::invoke(text_of, item);
  }
  return text.str();
}

/// Gives one part more than there are separators.
std::vector<std::string> split(std::string_view text, char separator);

std::string camel_case(const std::string& snake_case);
std::string string_literal(const std::string& text);

/// Lines of a file that is being written.
class Code {
 public:
  /// Adds `format(pattern, values...)` as a line.
  Code& line(std::string_view pattern, const auto&... values) {
    text_ += format(pattern, values...) + '\n';
    return *this;
  }
  /// Adds `prose` wrapped, with `prefix` before each line.
  Code& paragraph(const std::string& prefix, const std::string& prose);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace raglan::gen
