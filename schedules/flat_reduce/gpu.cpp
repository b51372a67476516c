#include "schedules/flat_reduce/stages.h"

namespace raglan::schedules {

// Each lane is a thread, which accumulates in registers and then writes its total to shared memory.
void schedule_gpu(BlockReduceStages stages, Scheduler& /*scheduler*/) {
  const Halide::Var last("last");
  stages.out.gpu_tile(stages.block, last, 1);
  const Halide::Func shared = stages.lanes.in(stages.folded);
  stages.lanes.compute_at(shared, stages.lane);
  for (Halide::Func stage : {shared, stages.folded}) {
    stage.compute_at(stages.out, stages.block)
        .store_in(Halide::MemoryType::GPUShared)
        .gpu_threads(stages.lane);
  }
}

}  // namespace raglan::schedules
