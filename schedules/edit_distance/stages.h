#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// The update of `out` walks each `column` of each `strip` of each `pair`, in that order. `matches` compares
/// the column's id with each of the strip's `ids`.
struct SweepStages {
  Halide::Func ids, matches, out;
  Halide::Var bit;
  Halide::RVar each_bit, column, strip, pair;
};

/// `distance(pair)` is a sum.
struct AddStepsStages {
  Halide::Func distance, out;
  Halide::Var pair;
};

void schedule_cpu(SweepStages stages, Scheduler& scheduler);
void schedule_cpu(AddStepsStages stages, Scheduler& scheduler);

void schedule_gpu(SweepStages stages, Scheduler& scheduler);
void schedule_gpu(AddStepsStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
