#pragma once

#include "docgen/cases.h"

namespace raglan::docgen {

/// A program that prints what the case's C++ prints, given `import raglan`.
std::string python_code(const Case& shown, const gen::ReferenceEntry& entry);

}  // namespace raglan::docgen
