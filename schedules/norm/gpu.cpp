#include "schedules/norm/stages.h"

namespace raglan::schedules {

// A block takes a row, with a thread for each lane. The second pass finds the row in the cache.
void schedule_gpu(NormStages stages, Scheduler& /*scheduler*/) {
  stages.out
      .split(stages.column, stages.column, stages.lane, stages.gpu_lanes, Halide::TailStrategy::GuardWithIf)
      .reorder(stages.column, stages.lane)
      .gpu_blocks(stages.row)
      .gpu_threads(stages.lane)
      .never_partition_all();
  const auto share = [&](Halide::Func stage) {
    return stage.compute_at(stages.out, stages.row).store_in(Halide::MemoryType::GPUShared);
  };
  share(stages.constants);
  for (RowSum& sum : stages.sums) {
    const Halide::Func shared = sum.lanes.in(sum.folded[0]);
    sum.lanes.compute_at(shared, stages.lane).never_partition_all().update().never_partition_all();
    share(shared).gpu_threads(stages.lane);
    for (const Halide::Func& folded : sum.folded) share(folded).gpu_threads(stages.lane);
  }
}

}  // namespace raglan::schedules
