#include "generators/compiler/passes/prefetch.h"
#include "schedules/common/tails.h"
#include "schedules/scan/knobs.h"
#include "schedules/scan/stages.h"

namespace raglan::schedules {

using Halide::Stage;
using Halide::Var;

// The sums for a band of columns stay in registers while the block's rows go by.
void schedule_cpu(BlockSumStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::scan_sums);
  const Var band("band");
  const int lanes = scheduler.lanes(stages.sums.types()[0]);
  std::vector<Halide::VarOrRVar> loops = inner_loops(stages);
  loops.insert(loops.begin(), stages.column);
  loops.insert(loops.end(), {band, stages.block});
  stages.sums.compute_at(stages.out, band);
  sum_in_bands(stages.out, stages.sums, loops, band, lanes * scheduler.knobs["vectors_per_step"], lanes, 4);
}

void schedule_cpu(const ColumnSumStages& column, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::scan_column);
  BlockSumStages stages = column.stages;
  std::vector<Halide::VarOrRVar> loops = inner_loops(stages);
  loops.insert(loops.end(), {stages.column, stages.block});
  stages.out.bound(stages.column, 0, 1).reorder(loops).never_partition_all();
  stages.sums.compute_at(stages.out, stages.block)
      .store_in(Halide::MemoryType::Stack)
      .vectorize(stages.column);
  stages.sums.update().reorder(stages.column, stages.sums.rvars()[0]).vectorize(stages.column);
}

// Each lane scans its own column. The sums of a band of columns go to L1, and are then rounded and stored.
void schedule_cpu(ScanStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::scan_running);
  const Var column = stages.column;
  const Var band("band");
  const int lanes = scheduler.lanes(stages.running.type());
  const Halide::Expr width = stages.out.output_buffer().width();
  stages.running.compute_at(stages.out, band).store_in(Halide::MemoryType::Stack);
  stages.running.update(1).reorder(column, stages.running.rvars(1)[0]);
  const Stage store = stages.out.update().reorder(column, stages.step, stages.block);
  for (const int columns : {8, 4, 2, 1}) {
    const auto for_these = [&](Stage stage) {
      return columns == 1 ? stage : stage.specialize(width >= columns);
    };
    split_with_overlap(for_these(store), column, band, columns)
        .reorder(column, stages.step, band)
        .never_partition_all();
    for (const Stage& stage : {store, stages.running.update(0), stages.running.update(1)}) {
      for_these(stage).vectorize(column, std::min(lanes, columns)).unroll(column);
    }
  }
}

void schedule_cpu(WideScanStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::scan_running);
  stages.out.update()
      .reorder(stages.column, stages.step, stages.block)
      .vectorize(stages.column, stages.granule, Halide::TailStrategy::RoundUp)
      .specialize(!stages.exclusive);
  const Halide::Expr row_bytes =
      Halide::cast<std::int64_t>(stages.x.dim(1).stride()) * stages.x.type().bytes();
  const int rows = scheduler.knobs["prefetch_rows"];
  gen::prefetch_ahead(scheduler.pipeline, stages.x.name(), stages.step, rows == 0 ? 0 : rows * row_bytes);
}

}  // namespace raglan::schedules
