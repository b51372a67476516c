// The arithmetic of attention, independent of how its queries and keys are tiled.
#pragma once

#include "generators/kernels/softmax/math.h"
#include "generators/support/literal.h"

namespace raglan::gen::attention {

using softmax::initial_max;
using softmax::max_ignoring_nan;

/// The keys `begin..end-1`.
struct KeyRange {
  Halide::Expr begin, end;

  [[nodiscard]] Halide::Expr has(const Halide::Expr& key) const { return key >= begin && key < end; }
};

/// Returns which of the `keys` are visible to a query. Query 0 sees the keys from `earliest` to `latest`, and
/// that range moves up by one for each later query.
inline KeyRange visible_keys(const Halide::Expr& query, const Halide::Expr& earliest,
                             const Halide::Expr& latest, const Halide::Expr& keys) {
  return {max(earliest + query, 0), clamp(latest + query, -1, keys - 1) + 1};
}

/// The maximum score contributes 1 to the sum. A lower sum therefore means that no key is visible, and
/// dividing by 1 then gives the result 0.
inline Halide::Expr divisor_for(const Halide::Expr& sum) {
  const Halide::Expr one = literal(sum.type(), 1);
  return select(one > sum, one, sum);
}

}  // namespace raglan::gen::attention
