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

/// The update of `out` puts each row of `x` somewhere.
struct ScatterRowsStages {
  Halide::Func out;
  Halide::ImageParam x;
  Halide::Var column;
  Halide::RVar row;
};

/// The update of `group(row)` is a binary search.
struct LocateRowsStages {
  Halide::Func group, out;
  Halide::Var row;
};

void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler);
void schedule_cpu(MoveStepsStages stages, Scheduler& scheduler);
void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler);

void schedule_gpu(GatherRowsStages stages, Scheduler& scheduler);
void schedule_gpu(ScatterRowsStages stages, Scheduler& scheduler);
void schedule_gpu(LocateRowsStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
