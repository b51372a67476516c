#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// One number from a flat array: `lanes` runs along its whole vectors, and the few other elements follow.
struct FlatReduceStages {
  Halide::Func lanes;
  Halide::Var lane;
};

/// A result for each block: `lanes(lane, block)` runs along it, `fewer` joins those, and `out` joins the
/// rest.
struct BlockReduceStages {
  Halide::Func lanes, fewer, out;
  Halide::Var lane, block;
};

void schedule_cpu(FlatReduceStages stages, Scheduler& scheduler);
void schedule_gpu(BlockReduceStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
