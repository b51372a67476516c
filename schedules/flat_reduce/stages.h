#pragma once

#include <Halide.h>

#include "schedules/scheduler.h"

namespace raglan::schedules {

/// One number from a flat array: `lanes` runs along its whole vectors, and the few other elements follow.
struct FlatReduceStages {
  Halide::Func lanes;
  Halide::Var lane;
};

void schedule_cpu(FlatReduceStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
