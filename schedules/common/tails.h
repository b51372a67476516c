#pragma once

#include <Halide.h>

namespace raglan::schedules {

/// Cuts a row of `size` elements or more into windows, of which the last overlaps the one before.
Halide::Stage split_with_overlap(Halide::Stage stage, const Halide::Var& column, const Halide::Var& window,
                                 int size);

/// The same, with a vector for each window.
Halide::Stage in_overlapping_windows(const Halide::Stage& stage, const Halide::Var& column,
                                     const Halide::Var& window, int lanes);

/// Vectorizes rows of any width with no masked moves, which are slow. A row of over twice `widest` elements
/// is a loop of such windows, and any other is just two windows of the size that covers it. The last window
/// overlaps the one before, so storing an element twice must do no harm. Returns what is left to schedule:
/// rows of one element.
Halide::Stage vectorize_with_overlapping_tail(Halide::Stage stage, const Halide::Var& column,
                                              const Halide::Expr& width, int widest);

/// For an `out` whose rows are those of a reduction, `sums`: covers a row with bands of columns, whose sums
/// fit in registers, and of which the last overlaps the one before. They are `widest` or, for narrower rows,
/// that divided by a power of `ratio`. `order` has the loops of `out`, from the column outward, and `band` is
/// among them.
void sum_in_bands(Halide::Func out, Halide::Func sums, const std::vector<Halide::VarOrRVar>& order,
                  const Halide::Var& band, int widest, int lanes, int ratio);

}  // namespace raglan::schedules
