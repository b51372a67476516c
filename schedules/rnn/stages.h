#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `out(unit)` is a tuple, which may be stored over what it read.
struct CellStages {
  Halide::Func out;
  Halide::Var unit;
  Halide::Expr is_usual;  ///< Then the activations are known.
  bool tuned;
};

void schedule_cpu(CellStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
