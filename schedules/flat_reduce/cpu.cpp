#include "schedules/flat_reduce/stages.h"

namespace raglan::schedules {

void schedule_cpu(FlatReduceStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(256 << 10);
  stages.lanes.compute_root().store_in(Halide::MemoryType::Register).vectorize(stages.lane);
  stages.lanes.update().vectorize(stages.lane);
}

}  // namespace raglan::schedules
