#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// Reduces a flat array to one number. `lanes` accumulates its whole vectors, and the few remaining elements
/// are added afterwards.
struct FlatReduceStages {
  Halide::Func lanes;
  Halide::Var lane;
};

/// Reduces each block to one result. `lanes(lane, block)` accumulates the block, `folded` merges groups of
/// those lanes, and `out` merges the rest.
struct BlockReduceStages {
  Halide::Func lanes, folded, out;
  Halide::Var lane, block;
};

void schedule_cpu(FlatReduceStages stages, Scheduler& scheduler);
void schedule_gpu(BlockReduceStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
