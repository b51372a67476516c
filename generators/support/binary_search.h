#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Defines `found(row)` as the last index, up to `last`, at which the sorted `list` is at most `value`, or as
/// 0 if there is none. Every row takes the same number of steps, so the search vectorizes across rows.
void find_last_at_most(Halide::Func& found, const Halide::Var& row, const Halide::Expr& last,
                       const auto& list, const Halide::Expr& value) {
  const Halide::Expr bits = 32 - count_leading_zeros(last);
  const Halide::RDom step(0, bits, "step");
  found(row) = 0;
  const Halide::Expr probe = min(found(row) + (1 << Halide::cast<std::uint32_t>(bits - 1 - step)), last);
  found(row) = select(list(probe) <= value, probe, found(row));
}

}  // namespace raglan::gen
