#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// The update of `sums(column, row)` runs over the taps, and stops at the end of that row's sequence.
struct RowConvStages {
  Halide::Func sums, out;
  Halide::Var column, row;
  bool tuned;
};

void schedule_cpu(RowConvStages stages, Scheduler& scheduler);
void schedule_gpu(RowConvStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
