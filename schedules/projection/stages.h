#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `lanes(column, vector, row)` are the partial sums of `dot(vector, row)`. The update of `rest(column, row)`
/// subtracts one projection after another.
struct ProjectionStages {
  Halide::Func lanes, dot, rest, out;
  Halide::Var column, vector, row;
  int step;  ///< The number of columns in `lanes`. The width is a multiple of it.
  int max_vectors;
};

void schedule_cpu(ProjectionStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
