// What every reader of untrusted JSON needs.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "runtime/core/wording.h"

namespace raglan::io {

/// Calls `visit(position)` for each character that is not part of a string.
void for_each_outside_strings(std::string_view json, const auto& visit) {
  bool in_string = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') {
      in_string = !in_string;
    } else if (!in_string) {
      visit(i);
    } else if (json[i] == '\\') {
      ++i;
    }
  }
}

/// Copying and printing JSON recurse, so depth is limited before anything is built.
inline bool nests_deeper_than(std::string_view json, int limit) {
  std::int64_t depth = 0;
  bool too_deep = false;
  for_each_outside_strings(json, [&](std::size_t i) {
    if (json[i] == ']' || json[i] == '}') --depth;
    if (json[i] == '[' || json[i] == '{') ++depth;
    too_deep = too_deep || depth > limit;
  });
  return too_deep;
}

/// The message of nlohmann's exception, without its identifier.
inline std::string json_fault(const std::exception& error) {
  const std::string_view text = error.what();
  return printable(text.substr(text.find(' ') + 1, 200));
}

}  // namespace raglan::io
