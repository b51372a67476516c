#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// The update of `out` stores each `side` of each `pair`, and computes in `type`.
struct RotaryStages {
  Halide::Func out;
  Halide::RVar side, pair;
  Halide::Var head, row;
  Halide::Type type;
};

void schedule_cpu(RotaryStages stages, Scheduler& scheduler);
void schedule_gpu(RotaryStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
