#pragma once

#include <Halide.h>

#include <string>
#include <utility>
#include <vector>

namespace raglan::gen {

using Lets = std::vector<std::pair<std::string, Halide::Expr>>;

/// Fused loops find their indices by division, which takes a GPU some twenty instructions. Where the host
/// knows the divisor, which must be positive, this multiplies instead (Granlund and Montgomery, 1994). It
/// adds what the host must work out to `reciprocals`.
Halide::Internal::Stmt divide_by_reciprocals(const Halide::Internal::Stmt& loop, Lets& reciprocals);

}  // namespace raglan::gen
