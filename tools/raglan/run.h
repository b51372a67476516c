#pragma once

#include <string>
#include <vector>

#include "runtime/registry/registry.h"

namespace raglan::tool {

/// `raglan run OP`, given the words after those. Gives the exit code, or throws `Error`.
int run_operator(const registry::Operator& op, const std::vector<std::string>& words);

}  // namespace raglan::tool
