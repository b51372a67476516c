#pragma once

#include "docgen/cases.h"
#include "generators/interface/text/text.h"

namespace raglan::docgen {

/// The statements that make the case's inputs, call the operator, print the result and draw its picture.
std::vector<std::string> cpp_code(const Case& shown, const gen::ReferenceEntry& entry);

/// `statement` cut into lines that fit a page.
std::string wrapped(std::string statement);

/// What to call a variable that holds a tensor of the list `name`.
inline std::string item_name(const std::string& name) {
  return name == "weights" ? "weight" : name == "xs" ? "part" : "step";
}

}  // namespace raglan::docgen
