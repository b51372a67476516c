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

/// The update of `out` stores `running(column, step, block)`. On the CPU, the two updates of that set its
/// start, and then add a row at each step.
struct ScanStages {
  Halide::ImageParam x;
  Halide::Func running, out;
  Halide::Var column;
  Halide::RVar step, block;
  std::vector<int>
      bands;  ///< For the CPU: the widths of a band of columns, from the widest. A row has at least the last.
};

void schedule_cpu(BlockSumStages stages, Scheduler& scheduler);
void schedule_cpu(const ColumnSumStages& column, Scheduler& scheduler);
void schedule_cpu(ScanStages stages, Scheduler& scheduler);

void schedule_gpu(BlockSumStages stages, Scheduler& scheduler);
void schedule_gpu(ScanStages stages, Scheduler& scheduler);

/// The loops of `out` inside one block and one band of columns, with any third dimension unrolled.
inline std::vector<Halide::VarOrRVar> inner_loops(BlockSumStages& stages) {
  if (stages.out.dimensions() == 2) return {};
  stages.out.unroll(stages.out.args()[2]);
  return {stages.out.args()[2]};
}

}  // namespace raglan::schedules
