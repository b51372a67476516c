#include "schedules/common/grid.h"
#include "schedules/row_conv/knobs.h"
#include "schedules/row_conv/stages.h"

namespace raglan::schedules {

// Neighbouring output rows read mostly the same input rows, so the cache serves them without shared memory.
void schedule_gpu(RowConvStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_conv_any_on_gpu);
  thread_per_point(stages.out, {stages.column, stages.row}, scheduler);
  stages.sums.compute_at(stages.out, stages.column);
}

}  // namespace raglan::schedules
