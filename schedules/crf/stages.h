#pragma once

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// Each of the `reductions`, at (tag, sequence), runs over the tags of a neighbouring row. The update of
/// `out` stores one row for each `sequence`.
struct CrfStepStages {
  std::vector<Halide::Func> reductions;
  Halide::Func out;
  Halide::Var tag;
  Halide::RVar sequence;
  int granule;  ///< The number of tags is a multiple of this.
};

/// `out(sequence)` is made of scalar `reductions`.
struct CrfSequenceStages {
  std::vector<Halide::Func> reductions;
  Halide::Func out;
  Halide::Var sequence;
};

/// `out(tag, row)` maps its inputs.
struct CrfRowStages {
  Halide::Func out;
  Halide::Var tag, row;
};

/// `out(tag, source, block)` stores `sums`, which runs over the rows of the block.
struct CrfBlockStages {
  Halide::Func sums, out;
  Halide::Var tag;
  int granule;
};

void schedule_cpu(CrfStepStages stages, Scheduler& scheduler);
void schedule_cpu(CrfSequenceStages stages, Scheduler& scheduler);
void schedule_cpu(CrfRowStages stages, Scheduler& scheduler);
void schedule_cpu(CrfBlockStages stages, Scheduler& scheduler);
void schedule_gpu(CrfStepStages stages, Scheduler& scheduler);
void schedule_gpu(CrfSequenceStages stages, Scheduler& scheduler);
void schedule_gpu(CrfRowStages stages, Scheduler& scheduler);
void schedule_gpu(CrfBlockStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
