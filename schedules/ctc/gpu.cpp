#include "schedules/common/grid.h"
#include "schedules/ctc/knobs.h"
#include "schedules/ctc/stages.h"

namespace raglan::schedules {

void schedule_gpu(CtcStepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ctc_any_on_gpu);
  thread_per_point(stages.out, {stages.lane, stages.granule}, scheduler);
}

void schedule_gpu(CtcLossStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ctc_any_on_gpu);
  thread_per_point(stages.out, {stages.sequence}, scheduler);
}

// One thread makes all the additions into a row, so they need no atomics and have a fixed order.
void schedule_gpu(CtcGradientStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ctc_any_on_gpu);
  thread_per_point(stages.out, {stages.which, stages.row}, scheduler);
  for (int i = 0; i < stages.out.num_update_definitions(); ++i) {
    thread_per_point(stages.out.update(i), {stages.row}, scheduler);
  }
}

}  // namespace raglan::schedules
