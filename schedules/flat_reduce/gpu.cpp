#include "schedules/flat_reduce/stages.h"

namespace raglan::schedules {

// Each lane is a thread, which keeps its total in registers and then shares it.
void schedule_gpu(BlockReduceStages stages, Scheduler& /*scheduler*/) {
  const Halide::Var last("last");
  stages.out.gpu_tile(stages.block, last, 1);
  const Halide::Func shared = stages.lanes.in(stages.fewer);
  stages.lanes.compute_at(shared, stages.lane);
  for (Halide::Func stage : {shared, stages.fewer}) {
    stage.compute_at(stages.out, stages.block)
        .store_in(Halide::MemoryType::GPUShared)
        .gpu_threads(stages.lane);
  }
}

}  // namespace raglan::schedules
