#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `rounds` lead to `words(lane, stream, group)`, the generator's four outputs. `values(lane, group)` makes
/// four values of them, and `out(column, group)` lays those end to end.
struct RandomStages {
  std::vector<Halide::Func> rounds;
  Halide::Func words, values, out;
  Halide::Var lane, column, group;
  int group_lanes;
  bool vector_maths;  ///< `values` calls no scalar library function.
};

/// The update of `pending` then counts some elements of `out`.
struct RedrawStages : RandomStages {
  Halide::Func pending;
  Halide::RVar counted_column;
};

/// `sources` lead to the four values of one counter, which the update of `out` stores.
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
