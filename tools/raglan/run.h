#pragma once

#include <string>
#include <vector>

#include "runtime/registry/registry.h"

namespace raglan::tool {

/// Runs `raglan run OP`. `words` are the arguments after OP. Returns the exit code, or throws `Error`.
int run_operator(const registry::Operator& op, const std::vector<std::string>& words);

}  // namespace raglan::tool
