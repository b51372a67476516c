#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// For each panel of queries, the kernel computes `scores` from `dots(lane, key)`, then their `row_max`, the
/// `weights`, their `sum` and the normalizing `factor`. The update of `out` reads `values(column, in_group)`.
/// Its domain `each` runs over the queries of a group, the groups and the panels.
struct AttentionStages {
  int panel_lanes, max_keys, group_size = 0;
  Halide::Func dots{"dots"}, scores{"scores"}, row_max{"row_max"}, weights{"weights"}, sum{"sum"},
      factor{"factor"};
  Halide::Func values{"values"}, out{};
  Halide::Var lane{"lane"}, key{"key"}, panel{"panel"}, head{"head"}, column{"column"}, in_group{"in_group"};
  Halide::RDom each{};
};

void schedule_cpu(AttentionStages stages, Scheduler& scheduler);

// The kernels of the backward pass.

/// `out(column, row, head)` stores the reduction `sums`, which may also be computed for rows past the last.
struct TileProductStages {
  Halide::Func sums, out;
  Halide::Var column, row, head;
  int granule;  ///< The number of columns is a multiple of this.
};

/// `totals(query, head)` reduces over the keys, and `out(query, key, head)` then reads it. `out` may
/// overwrite an input.
struct OverKeysStages {
  Halide::Func totals, out;
  Halide::Var query, key, head;
  int granule;  ///< The number of queries is a multiple of this.
};

/// `out(column, head)` stores the reduction `sums`, whose loops depend on the column.
struct BiasGradientStages {
  Halide::Func sums, out;
  Halide::Var column, head;
};

void schedule_cpu(TileProductStages stages, Scheduler& scheduler);
void schedule_cpu(OverKeysStages stages, Scheduler& scheduler);
void schedule_cpu(BiasGradientStages stages, Scheduler& scheduler);
void schedule_gpu(TileProductStages stages, Scheduler& scheduler);
void schedule_gpu(OverKeysStages stages, Scheduler& scheduler);
void schedule_gpu(BiasGradientStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
