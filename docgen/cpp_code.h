#pragma once

#include "docgen/cases.h"

namespace raglan::docgen {

/// The statements that make the case's inputs, call the operator, print the result and draw its picture.
std::vector<std::string> cpp_code(const Case& shown, const gen::Topic& topic);

/// `statement` cut into lines that fit a page.
std::string wrapped(std::string statement);

}  // namespace raglan::docgen
