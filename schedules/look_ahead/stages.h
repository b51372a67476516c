#pragma once

#include <Halide.h>

#include "schedules/scheduler.h"

namespace raglan::schedules {

/// The update of `sums(column, row)` runs over the taps, as far as that row's sequence goes.
struct LookAheadStages {
  Halide::Func sums, out;
  Halide::Var column, row;
  bool tuned;
};

void schedule_cpu(LookAheadStages stages, Scheduler& scheduler);
void schedule_gpu(LookAheadStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
