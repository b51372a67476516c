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
inline std::string json_fault(const std::exception& error) {
  const std::string_view text = error.what();
  return printable(text.substr(text.find(' ') + 1, 200));
}

/// Parsed JSON. nlohmann's destructor allocates for any list or object that has items, and so would end the
/// program when memory runs out. This one empties them first, from the inside out.
class JsonDocument {
 public:
  JsonDocument() = default;
  /// Copying and printing JSON recurse, so its depth is limited. `what` and `code` are for the refusals.
  JsonDocument(std::string_view what, StatusCode code, std::string_view text, int most_nesting)
      : JsonDocument() {
    if (nests_deeper_than(text, most_nesting)) refuse(code, "{} nests more than {} deep", what, most_nesting);
    std::istringstream stream{std::string(text)};
    try {
      stream >> root_;  // Unlike `parse`, it holds no part of the result itself.
    } catch (const nlohmann::json::exception& error) {
      refuse(code, "{} is not JSON: {}", what, json_fault(error));
    }
    if (!(stream >> std::ws).eof()) {
      refuse(code, "{} is not JSON: it goes on at byte {}", what,
             static_cast<std::streamoff>(stream.tellg()));
    }
  }
  JsonDocument(JsonDocument&&) = default;
  JsonDocument& operator=(JsonDocument&&) = default;
  ~JsonDocument() { dismantle(root_); }  // NOLINT(bugprone-exception-escape): it reads only what has items.

  const nlohmann::json& operator*() const { return root_; }
  const nlohmann::json* operator->() const { return &root_; }

 private:
  static void dismantle(nlohmann::json& json) {
    if (!json.is_structured()) return;
    for (nlohmann::json& item : json) dismantle(item);
    json.clear();
  }

  nlohmann::json root_;
};

}  // namespace raglan::io
