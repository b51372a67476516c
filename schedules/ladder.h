#pragma once

#include <Halide.h>

namespace raglan::schedules {

/// Vectorizes a row of `lanes` elements or more, in windows of which the last overlaps the one before.
Halide::Stage in_overlapping_windows(Halide::Stage stage, const Halide::Var& column,
                                     const Halide::Var& window, int lanes);

/// Vectorizes rows of any width with no masked moves, which are slow. A row of over twice `widest` elements
/// is a loop of such windows, and any other is just two windows of the size that covers it. The last window
/// overlaps the one before, so storing an element twice must do no harm. Returns what is left to schedule:
/// rows of one element.
Halide::Stage vectorize_by_ladder(Halide::Stage stage, const Halide::Var& column, const Halide::Expr& width,
                                  int widest);

}  // namespace raglan::schedules
