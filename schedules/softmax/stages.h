#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// For rows of 8 elements, or of 16 or more. `row_max(column, segment)` and then `sum` each reduce the
/// segment's rows.
struct SoftmaxTotalsStages {
  Halide::ImageParam x;
  Halide::Func row_max, sum, out;
  Halide::Var column, segment;
  Halide::RVar max_step, sum_step;
  Halide::Expr width;
  bool tuned;  ///< Whether to specialize for each range of widths.
};

/// The update of `out` writes each row of each segment, in order.
struct SoftmaxWeightsStages {
  Halide::Func out;
  Halide::Var column;
  Halide::RVar step, segment;
  Halide::Expr width;
  bool tuned;
};

/// `lanes(lane, segment)` accumulates one window after another, and each stage of `halvings` merges the two
/// halves of the stage before it.
struct AcrossLanes {
  Halide::Func lanes{"lanes"};
  Halide::RVar window;
  std::vector<Halide::Func> halvings{};
  Halide::Func total{"total"};
};

/// For rows so narrow that a window holds several.
struct SoftmaxPackedTotalsStages {
  Halide::ImageParam x;
  AcrossLanes row_max, sum;
  Halide::Func out;
  Halide::Var lane, column, segment;
  int width;
};

struct SoftmaxPackedWeightsStages {
  Halide::Func out;
  Halide::RVar lane;
};

/// The update of `out` writes the windows of one segment after another. It reads a row of `constants` for
/// each segment, which are made from `reduction`, or are its total.
struct WindowPass {
  Halide::Func out;
  Halide::RVar lane, window, segment;
  AcrossLanes reduction;
  Halide::Func constants;
};

/// `exponentials` is an elementwise function of what `gaps` writes, and `weights` reads it.
struct ShortSoftmaxStages {
  WindowPass gaps;
  Halide::Func exponentials;
  WindowPass weights;
  Halide::Var lane;
  int width, window;
};

/// `out(segment)` stores the reduction of one block of a column.
struct SoftmaxBlockTotalsStages {
  AcrossLanes reduction;
  Halide::Func out;
  Halide::Var lane, segment;
};

/// `sums` reads what `exponentials` has written.
struct SoftmaxExponentialsStages {
  Halide::ImageParam x;
  SoftmaxPackedWeightsStages exponentials;
  Halide::RVar window;
  SoftmaxBlockTotalsStages sums;
};

struct SoftmaxRescaleStages {
  Halide::Func out;
  Halide::Var element;
};

void schedule_cpu(SoftmaxBlockTotalsStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxExponentialsStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxRescaleStages stages, Scheduler& scheduler);
void schedule_cpu(ShortSoftmaxStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxTotalsStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxWeightsStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxPackedTotalsStages stages, Scheduler& scheduler);
void schedule_cpu(SoftmaxPackedWeightsStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
