#pragma once

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `out(lane, granule)` maps its inputs, and `lane` has constant bounds.
struct CtcStepStages {
  Halide::Func out;
  Halide::Var lane, granule;
};

/// `out(sequence)` gathers one element.
struct CtcLossStages {
  Halide::Func out;
  Halide::Var sequence;
};

/// `out(which, row)` first maps its inputs. Each update then adds into a row, at places that may repeat.
struct CtcGradientStages {
  Halide::Func out;
  Halide::Var which, row;
};

void schedule_cpu(CtcStepStages stages, Scheduler& scheduler);
void schedule_cpu(const CtcLossStages& stages, Scheduler& scheduler);
void schedule_cpu(CtcGradientStages stages, Scheduler& scheduler);
void schedule_gpu(CtcStepStages stages, Scheduler& scheduler);
void schedule_gpu(CtcLossStages stages, Scheduler& scheduler);
void schedule_gpu(CtcGradientStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
