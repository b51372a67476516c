#include "schedules/edit_distance/knobs.h"
#include "schedules/edit_distance/stages.h"

namespace raglan::schedules {

// A strip's ids stay in vectors. Their comparisons do not depend on the recurrence, so they overlap with it.
void schedule_cpu(SweepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::edit_distance_any);
  stages.out.update().never_partition_all();
  stages.ids.compute_at(stages.out, stages.strip).store_in(Halide::MemoryType::Stack).never_partition_all();
  stages.matches.compute_at(stages.out, stages.column).update().atomic().vectorize(stages.each_bit);
}

void schedule_cpu(AddStepsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::edit_distance_any);
  stages.distance.compute_at(stages.out, stages.pair);
}

}  // namespace raglan::schedules
