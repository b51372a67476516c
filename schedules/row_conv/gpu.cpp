#include "schedules/common/grid.h"
#include "schedules/row_conv/knobs.h"
#include "schedules/row_conv/stages.h"

namespace raglan::schedules {

// Neighbouring rows read the same ones, which the cache serves.
void schedule_gpu(RowConvStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_conv_any_on_gpu);
  thread_per_point(stages.out, {stages.column, stages.row}, scheduler);
  stages.sums.compute_at(stages.out, stages.column);
}

}  // namespace raglan::schedules
