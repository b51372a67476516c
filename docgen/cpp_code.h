#pragma once

#include "docgen/cases.h"
#include "generators/interface/text/text.h"

namespace raglan::docgen {

/// Returns statements that make the case's inputs, call the operator, print the result and draw its picture.
std::vector<std::string> cpp_code(const Case& shown, const gen::ReferenceEntry& entry);

/// Returns `statement` broken into lines that fit the width of a page.
std::string wrapped(std::string statement);

/// Returns the name for a variable that holds one tensor of the list `name`.
inline std::string item_name(const std::string& name) {
  return name == "weights" ? "weight" : name == "xs" ? "part" : "step";
}

}  // namespace raglan::docgen
