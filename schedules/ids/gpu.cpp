#include "schedules/common/grid.h"
#include "schedules/ids/knobs.h"
#include "schedules/ids/stages.h"

namespace raglan::schedules {

void schedule_gpu(MarkStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ids_any_on_gpu);
  thread_per_point(stages.marks, {stages.row}, scheduler);
  stages.found.compute_at(stages.marks, stages.row);
}

// With no atomic operations, a sequence's additions keep their order by having one thread.
void schedule_gpu(ScatterSumsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ids_any_on_gpu);
  thread_per_point(stages.out, {stages.column, stages.sequence}, scheduler);
  for (const Halide::Stage& walk : {stages.sums.update(0), stages.sums.update(1), stages.out.update()}) {
    thread_per_point(walk, {stages.each_sequence}, scheduler);
  }
}

}  // namespace raglan::schedules
