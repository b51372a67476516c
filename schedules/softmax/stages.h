#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// Rows of 8 elements, or of 16 or more: `peak(column, segment)` and then `sum` run down the segment.
struct SoftmaxTotalsStages {
  Halide::ImageParam x;
  Halide::Func peak, sum, out;
  Halide::Var column, segment;
  Halide::RVar peaking, summing;
  Halide::Expr width;
  bool tuned;  ///< Worth a version for each range of widths.
};

/// The update of `out` writes each row of each segment, in order.
struct SoftmaxWeightsStages {
  Halide::Func out;
  Halide::Var column;
  Halide::RVar step, segment;
  Halide::Expr width;
  bool tuned;
};

/// `lanes(lane, segment)` takes in one window after another, and each of `halvings` folds the stage before it
/// in two.
struct AcrossLanes {
  Halide::Func lanes{"lanes"};
  Halide::RVar window;
  std::vector<Halide::Func> halvings;
  Halide::Func total{"total"};
};

/// Rows of which several fill a window.
struct SoftmaxPackedTotalsStages {
  Halide::ImageParam x;
  AcrossLanes peak, sum;
  Halide::Func out;
  Halide::Var lane, column, segment;
  int width;
};

struct SoftmaxPackedWeightsStages {
  Halide::Func out;
  Halide::RVar lane;
};

void schedule_cpu(SoftmaxTotalsStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxWeightsStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxPackedTotalsStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxPackedWeightsStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
