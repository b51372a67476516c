#pragma once

#include <Halide.h>

namespace raglan::schedules {

/// Vectorizes rows of any width with no masked moves, which are slow. There is a version for `widest` lanes
/// and for each half of that; a row takes the widest that fits, and its last vector overlaps the one before.
/// So the output must not also be an input. Returns what is left to schedule: rows of one element.
inline Halide::Stage vectorize_by_ladder(Halide::Stage stage, const Halide::VarOrRVar& column,
                                         const Halide::Expr& width, int widest,
                                         Halide::TailStrategy tail = Halide::TailStrategy::ShiftInwards) {
  for (int lanes = widest; lanes > 1; lanes /= 2) stage.specialize(width >= lanes).vectorize(column, lanes, tail);
  return stage.specialize(width == 1);
}

}  // namespace raglan::schedules
