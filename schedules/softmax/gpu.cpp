#include "schedules/softmax/stages.h"
#include "schedules/wide.h"

namespace raglan::schedules {

// Neighbouring rows mostly share their totals, which so come from the cache.
void schedule_gpu(SoftmaxByRowStages stages, Scheduler& scheduler) {
  thread_per_vector(stages.out, {stages.column, stages.row},
                    {stages.x, stages.peaks, stages.scales, stages.out.output_buffer()},
                    wide_lanes(stages.out.type()), scheduler);
}

}  // namespace raglan::schedules
