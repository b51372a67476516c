#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// The Philox `rounds` produce `words(lane, stream, group)`, a tuple of four. `values(lane, group)` turns
/// those into four random values, and `out(column, group)` lays them end to end.
struct RandomStages {
  std::vector<Halide::Func> rounds;
  Halide::Func words, values, out;
  Halide::Var lane, column, group;
  int group_lanes;
  bool vector_maths;  ///< True if `values` calls no scalar library function.
};

/// In addition, the update of `pending` counts the rejected elements of `out`.
struct RedrawStages : RandomStages {
  Halide::Func pending;
  Halide::RVar counted_column;
};

/// The stages in `sources` compute the four values of one counter, and the update of `out` stores them.
struct CounterStages {
  std::vector<Halide::Func> sources;
  Halide::Func out;
  Halide::RVar word, lane;
  Halide::Var group;
};

void schedule_cpu(RandomStages stages, Scheduler& scheduler);
void schedule_cpu(RedrawStages stages, Scheduler& scheduler);

void schedule_gpu(CounterStages stages, Scheduler& scheduler);
}  // namespace raglan::schedules
