#pragma once

#include "docgen/cases.h"

namespace raglan::docgen {

/// Returns Python that prints the same output as the case's C++. It assumes `import raglan`.
std::string python_code(const Case& shown, const gen::ReferenceEntry& entry);

}  // namespace raglan::docgen
