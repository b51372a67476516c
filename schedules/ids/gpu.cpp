#include "schedules/common/grid.h"
#include "schedules/ids/knobs.h"
#include "schedules/ids/stages.h"

namespace raglan::schedules {

void schedule_gpu(MarkStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ids_any_on_gpu);
  thread_per_point(stages.marks, {stages.row}, scheduler);
  stages.found.compute_at(stages.marks, stages.row);
}

// Each sequence has one thread, so its additions stay in order and need no atomic operations.
void schedule_gpu(ScatterSumsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ids_any_on_gpu);
  thread_per_point(stages.out, {stages.column, stages.sequence}, scheduler);
  for (const Halide::Stage& update : {stages.sums.update(0), stages.sums.update(1), stages.out.update()}) {
    thread_per_point(update, {stages.each_sequence}, scheduler);
  }
}

}  // namespace raglan::schedules
