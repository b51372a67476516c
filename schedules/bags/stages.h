#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `total(column, segment)` accumulates one row of `table` at each `step`.
struct BagStages {
  Halide::ImageParam table;
  Halide::Func total, out;
  Halide::Var column, segment;
  Halide::RVar step;
  bool tuned;  ///< Whether to specialize for each range of widths.
};

void schedule_cpu(BagStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
