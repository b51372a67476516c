#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `lanes(lane, row)` accumulates a row. Each stage of `folded` merges some lanes of the stage before it, and
/// `total(row)` is the result.
struct RowSum {
  Halide::Func lanes{"lanes"};
  std::vector<Halide::Func> folded;
  Halide::Func total{"total"};
};

/// `out(column, row)` reads `constants(row)`, which are made of the sums. It may overwrite the input.
struct NormStages {
  std::vector<RowSum> sums;
  Halide::Func constants, out;
  Halide::Var column, lane, row;
  int gpu_lanes;
};

void schedule_cpu(NormStages stages, Scheduler& scheduler);
void schedule_gpu(NormStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
