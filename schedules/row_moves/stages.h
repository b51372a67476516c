#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/scheduler.h"

namespace raglan::schedules {

/// out(column, row) is some row of the input.
struct GatherRowsStages {
  Halide::Func out;
  Halide::Var column, row;
  Halide::Expr width, rows;
};

/// The update of `out` sends each row of the input to some row.
struct ScatterRowsStages {
  Halide::Func out;
  Halide::Var column;
  Halide::RVar row;
  Halide::Expr width;
};

/// Update `i` of `out` copies windows, whose elements `lanes[i]` counts.
struct WindowCopyStages {
  Halide::Func out;
  std::vector<Halide::RVar> lanes;
  std::vector<Halide::Expr> special_cases{};
};

void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler);
void schedule_cpu(ScatterRowsStages stages, Scheduler& scheduler);
void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
