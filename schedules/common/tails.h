#pragma once

#include <Halide.h>

namespace raglan::schedules {

/// Splits a row of at least `size` elements into windows of that size. The last window overlaps the one
/// before, so the stage must be safe to repeat.
Halide::Stage split_with_overlap(Halide::Stage stage, const Halide::Var& column, const Halide::Var& window,
                                 int size);

/// Like `split_with_overlap`, with each window as one vector.
Halide::Stage in_overlapping_windows(const Halide::Stage& stage, const Halide::Var& column,
                                     const Halide::Var& window, int lanes);

/// Vectorizes rows of any width without masked loads and stores, which are slow. A row of over twice `widest`
/// elements is a loop over windows of `widest`. A shorter row is just two windows, of the size that covers
/// it. The last window overlaps the one before, so storing an element twice must be harmless. Returns the
/// specialization for rows of one element, which is left for the caller to schedule.
Halide::Stage vectorize_with_overlapping_tail(Halide::Stage stage, const Halide::Var& column,
                                              const Halide::Expr& width, int widest);

/// Schedules an `out` that stores the reduction `sums`. Each row is covered by bands of columns whose sums
/// fit in registers, and the last band overlaps the one before. A band has `widest` columns or, for narrower
/// rows, `widest` divided by a power of `ratio`. `order` lists the loops of `out` from the column outward,
/// including `band`. The widths in `dividing` are tried first, each only for rows that are a multiple of it.
void sum_in_bands(Halide::Func out, Halide::Func sums, const std::vector<Halide::VarOrRVar>& order,
                  const Halide::Var& band, int widest, int lanes, int ratio,
                  const std::vector<int>& dividing = {});

}  // namespace raglan::schedules
