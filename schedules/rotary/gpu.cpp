#include "schedules/common/grid.h"
#include "schedules/rotary/knobs.h"
#include "schedules/rotary/stages.h"

namespace raglan::schedules {

// A thread rotates one pair, so each feature is read once.
void schedule_gpu(RotaryStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::rotary_any_on_gpu);
  thread_per_point(stages.out.update().allow_race_conditions().unroll(stages.side),
                   {stages.pair, stages.head, stages.row}, scheduler);
}

}  // namespace raglan::schedules
