#pragma once

#include <algorithm>

#include "docgen/cases.h"
#include "generators/text.h"

namespace raglan::docgen {

/// The statements that make the case's inputs, call the operator, print the result and draw its picture.
std::vector<std::string> cpp_code(const Case& shown, const gen::Topic& topic);

/// The text of each item, with commas between.
std::string joined(const auto& items, const auto& text_of) {
  std::vector<std::string> texts;
  std::ranges::transform(items, std::back_inserter(texts), text_of);
  return gen::join(texts);
}

/// `statement` cut into lines that fit a page.
std::string wrapped(std::string statement);

/// What to call a variable that holds a tensor of the list `name`.
inline std::string item_name(const std::string& name) {
  return name == "weights" ? "weight" : name == "xs" ? "part" : "step";
}

}  // namespace raglan::docgen
