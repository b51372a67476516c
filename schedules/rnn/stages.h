#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `out(unit)` is a tuple, which may overwrite the inputs in place.
struct CellStages {
  Halide::Func out;
  Halide::Var unit;
  Halide::Expr has_default_activations;  ///< Specializing on this fixes the activations.
  bool tuned;
};

void schedule_cpu(CellStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
