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

/// The same for the rows of a time step, or for their gradients. `out(unit, row)` may have a dimension of
/// gates between those two, with constant bounds. It overwrites no input.
struct TimeStepStages : CellStages {};

void schedule_cpu(CellStages stages, Scheduler& scheduler);
void schedule_cpu(TimeStepStages stages, Scheduler& scheduler);
void schedule_gpu(TimeStepStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
