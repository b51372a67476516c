#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `lanes(lane, row)` runs along a row, each of `fewer` joins some lanes of the one before, and `total(row)`
/// is what is left.
struct RowSum {
  Halide::Func lanes{"lanes"};
  std::vector<Halide::Func> fewer;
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
