#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// The update of `found(row)` searches a list.
struct MarkStages {
  Halide::Func found, marks;
  Halide::Var row;
};

/// Each update of `sums(column, sequence)` and of `out` walks the rows of `each_sequence` in order. If `out`
/// has an update, it starts as a copy and `sums` starts undefined. If not, both are computed in full.
struct ScatterSumsStages {
  Halide::Func sums, out;
  Halide::Var column, sequence;
  Halide::RVar each_sequence;
  /// Whether all of `x` is widened into `sums`. If not, `out` starts as a copy of `x`, and has an update.
  bool widens_all;
};

void schedule_cpu(MarkStages stages, Scheduler& scheduler);
void schedule_cpu(ScatterSumsStages stages, Scheduler& scheduler);

void schedule_gpu(MarkStages stages, Scheduler& scheduler);
void schedule_gpu(ScatterSumsStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
