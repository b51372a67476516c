#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `padded(lane, window, sequence)` holds a sequence's keys. Each update of `rank` compares a window of them
/// with others, one at a time. The update of `order` stores each row of each window.
struct RankStages {
  Halide::Func padded, rank, order;
  Halide::Var lane;
  Halide::RVar row, window, sequence;
};

/// `least(group)` is the minimum over each `member`.
struct LeastKeysStages {
  Halide::Func least, out;
  Halide::Var group;
  Halide::RVar member;
};

// The GPU's kernels use the schedule of `RaggedRowsStages`, in row_moves.
void schedule_cpu(RankStages stages, Scheduler& scheduler);
void schedule_cpu(LeastKeysStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
