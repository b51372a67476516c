#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `sums(column, block)` accumulates a block's rows. `out` may have a third dimension, of a constant size.
struct BlockSumStages {
  Halide::Func sums, out;
  Halide::Var column, block;
};

/// For rows of one element. The first dimension of `sums` is then a lane, and `out` adds the lanes.
struct ColumnSumStages {
  BlockSumStages stages;
};

/// `running(column, step, block)` has two updates. The first sets its starting value, and the second adds a
/// row at each step. The update of `out` stores it.
struct ScanStages {
  Halide::Func running, out;
  Halide::Var column;
  Halide::RVar step, block;
};

/// Each step of the update of `out` adds a row of `x` to the running sums, and stores a row of results.
struct WideScanStages {
  Halide::ImageParam x;
  Halide::Func out;
  Halide::Var column;
  Halide::RVar step, block;
  Halide::Expr exclusive;
  int granule;  ///< The width is a multiple of this.
};

void schedule_cpu(BlockSumStages stages, Scheduler& scheduler);
void schedule_cpu(const ColumnSumStages& column, Scheduler& scheduler);
void schedule_cpu(ScanStages stages, Scheduler& scheduler);
void schedule_cpu(WideScanStages stages, Scheduler& scheduler);

void schedule_gpu(BlockSumStages stages, Scheduler& scheduler);
void schedule_gpu(ScanStages stages, Scheduler& scheduler);

/// The loops of `out` inside one block and one band of columns, with any third dimension unrolled.
inline std::vector<Halide::VarOrRVar> inner_loops(BlockSumStages& stages) {
  if (stages.out.dimensions() == 2) return {};
  stages.out.unroll(stages.out.args()[2]);
  return {stages.out.args()[2]};
}

}  // namespace raglan::schedules
