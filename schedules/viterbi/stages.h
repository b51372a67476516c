#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `best(tag, sequence)` reduces over the tags of the previous row, and the update of `out` stores it.
struct ViterbiStepStages {
  Halide::Func best, out;
  Halide::Var tag;
  Halide::RVar sequence;
  int granule;  ///< On the CPU, the number of tags is a multiple of this.
  bool tuned;
};

/// For each `step` of each `sequence`, `best` reduces over `before`, and the update of `out` stores it. The
/// next step's `before` reads, at the same tag, what that update stored.
struct ViterbiAllStepsStages {
  Halide::Func before, best, out;
  Halide::Var tag;
  Halide::RVar step, sequence;
};

/// Update `i` of `path` is a loop over `sequences[i]`. The first reads `last`.
struct ViterbiTraceStages {
  Halide::Func last, path;
  std::vector<Halide::RVar> sequences;
};

void schedule_cpu(ViterbiStepStages stages, Scheduler& scheduler);
void schedule_cpu(ViterbiTraceStages stages, Scheduler& scheduler);

void schedule_gpu(ViterbiStepStages stages, Scheduler& scheduler);
void schedule_gpu(ViterbiAllStepsStages stages, Scheduler& scheduler);
void schedule_gpu(ViterbiTraceStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
