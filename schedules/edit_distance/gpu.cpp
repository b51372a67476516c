// Each pair has a thread.
#include "schedules/common/grid.h"
#include "schedules/edit_distance/knobs.h"
#include "schedules/edit_distance/stages.h"

namespace raglan::schedules {

// A strip's ids stay in registers.
void schedule_gpu(SweepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::edit_distance_any_on_gpu);
  // Halide cannot know that the pairs do not overlap.
  thread_per_point(stages.out.update().allow_race_conditions(), {stages.pair}, scheduler);
  stages.ids.compute_at(stages.out, stages.strip).store_in(Halide::MemoryType::Register).unroll(stages.bit);
  stages.matches.compute_at(stages.out, stages.column).update().unroll(stages.each_bit);
}

void schedule_gpu(AddStepsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::edit_distance_any_on_gpu);
  thread_per_point(stages.out, {stages.pair}, scheduler);
  stages.distance.compute_at(stages.out, stages.pair);
}

}  // namespace raglan::schedules
