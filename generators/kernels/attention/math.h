// The arithmetic of attention, apart from how its queries and keys are tiled.
#pragma once

#include "generators/kernels/softmax/math.h"
#include "generators/support/literal.h"

namespace raglan::gen::attention {

using softmax::higher;
using softmax::lowest_peak;

/// How many of `keys` a query sees. Query 0 sees up to key `diagonal`.
inline Halide::Expr seen_by(const Halide::Expr& query, const Halide::Expr& diagonal,
                            const Halide::Expr& keys) {
  return clamp(diagonal + query, -1, keys - 1) + 1;
}

/// The peak's own term is 1, so a lower sum is that of no keys, whose result is 0.
inline Halide::Expr divisor_for(const Halide::Expr& sum) {
  const Halide::Expr one = literal(sum.type(), 1);
  return select(one > sum, one, sum);
}

}  // namespace raglan::gen::attention
