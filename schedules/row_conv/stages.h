#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// The update of `sums(column, row)` runs over the taps, as far as that row's sequence goes.
struct RowConvStages {
  Halide::Func sums, out;
  Halide::Var column, row;
  bool tuned;
};

void schedule_cpu(RowConvStages stages, Scheduler& scheduler);
void schedule_gpu(RowConvStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
