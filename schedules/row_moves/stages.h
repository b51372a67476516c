#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/scheduler.h"

namespace raglan::schedules {

/// out(column, row) is some row of the input.
struct GatherRowsStages {
  Halide::Func out;
  Halide::ImageParam x;
  Halide::Var column, row;
  Halide::Expr width;
};

/// The update of `out` moves a row for each step of each sequence.
struct MoveStepsStages {
  Halide::Func out;
  Halide::ImageParam x;
  Halide::Var column;
  Halide::RVar sequence, step;
  Halide::Expr width;
};

/// Update `i` of `out` copies windows, whose elements `lanes[i]` counts.
struct WindowCopyStages {
  Halide::Func out;
  std::vector<Halide::RVar> lanes;
};

void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler);
void schedule_cpu(MoveStepsStages stages, Scheduler& scheduler);
void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
