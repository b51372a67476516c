// JSON is written directly as text, because an nlohmann tree cannot be destroyed once memory has run out.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <utility>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::io {

inline std::string json_string(const std::string& text) try {
  return nlohmann::json(text).dump();
} catch (const nlohmann::json::type_error&) {
  refuse(StatusCode::invalid_argument, "{} is not UTF-8", in_quotes(text));
}

std::string joined(const auto& items, const char* separator, const auto& text_of_item) {
  std::string text;
  for (const char* before = ""; const auto& item : items) {
    text += std::exchange(before, separator) + text_of_item(item);
  }
  return text;
}

}  // namespace raglan::io
