// What every reader of untrusted JSON needs.
#pragma once

#include <nlohmann/json.hpp>

#include <sstream>
#include <string>
#include <string_view>

#include "runtime/core/refuse.h"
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
inline std::string json_error_message(const std::exception& error) {
  const std::string_view text = error.what();
  return printable(text.substr(text.find(' ') + 1, 200));
}

/// Parsed JSON that is safe to destroy when memory has run out. nlohmann's destructor allocates for any
/// non-empty array or object, and so would terminate the program. This destructor empties the containers
/// first, innermost first.
class JsonDocument {
 public:
  JsonDocument() = default;
  /// Copying and printing JSON are recursive, so the depth is limited. Errors use `what` and `code`.
  JsonDocument(std::string_view what, StatusCode code, std::string_view text, int max_nesting)
      : JsonDocument() {
    if (nests_deeper_than(text, max_nesting)) refuse(code, "{} nests more than {} deep", what, max_nesting);
    std::istringstream stream{std::string(text)};
    try {
      // Unlike `parse`, this builds the tree in `root_`, where our destructor frees it after a failure.
      stream >> root_;
    } catch (const nlohmann::json::exception& error) {
      refuse(code, "{} is not JSON: {}", what, json_error_message(error));
    }
    if (!(stream >> std::ws).eof()) {
      refuse(code, "{} is not JSON: it goes on at byte {}", what,
             static_cast<std::streamoff>(stream.tellg()));
    }
  }
  JsonDocument(JsonDocument&&) = default;
  JsonDocument& operator=(JsonDocument&&) = default;
  // NOLINTNEXTLINE(bugprone-exception-escape): only arrays and objects are iterated, which cannot throw.
  ~JsonDocument() { clear_recursively(root_); }

  const nlohmann::json& operator*() const { return root_; }
  const nlohmann::json* operator->() const { return &root_; }

 private:
  static void clear_recursively(nlohmann::json& json) {
    if (!json.is_structured()) return;
    for (nlohmann::json& item : json) clear_recursively(item);
    json.clear();
  }

  nlohmann::json root_;
};

}  // namespace raglan::io
