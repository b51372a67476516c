#pragma once

#include <Halide.h>

#include <string>
#include <utility>
#include <vector>

namespace raglan::gen {

using Lets = std::vector<std::pair<std::string, Halide::Expr>>;

/// Replaces integer divisions by multiplications (Granlund and Montgomery, 1994). A flattened grid finds its
/// indices by division, which takes a GPU about twenty instructions.
///
/// Only divisors that the host knows are replaced, and they must be positive. The values that the host must
/// compute before the launch are added to `reciprocals`.
Halide::Internal::Stmt divide_by_reciprocals(const Halide::Internal::Stmt& loop, Lets& reciprocals);

}  // namespace raglan::gen
