#include "schedules/grid.h"
#include "schedules/look_ahead/spaces.h"
#include "schedules/look_ahead/stages.h"

namespace raglan::schedules {

// Neighbouring rows read the same ones, which the cache serves.
void schedule_gpu(LookAheadStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::look_ahead_any_on_gpu);
  thread_per_point(stages.out, {stages.column, stages.row}, scheduler);
  stages.sums.compute_at(stages.out, stages.column);
}

}  // namespace raglan::schedules
