#include "schedules/flat_reduce/knobs.h"
#include "schedules/flat_reduce/stages.h"

namespace raglan::schedules {

void schedule_cpu(FlatReduceStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::flat_reduce_any);
  stages.lanes.compute_root().store_in(Halide::MemoryType::Register).vectorize(stages.lane);
  stages.lanes.update().vectorize(stages.lane);
  if (const int vectors = scheduler.knobs["vectors_per_step"]; vectors > 1) {
    stages.lanes.update().unroll(stages.lanes.rvars()[0], vectors);
  }
}

}  // namespace raglan::schedules
