#include "schedules/common/gpu_vectors.h"
#include "schedules/elementwise/knobs.h"
#include "schedules/elementwise/stages.h"

namespace raglan::schedules {

void schedule_gpu(ElementwiseStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::elementwise_any_on_gpu);
  if (stages.cost == Cost::scalar) {
    const std::vector<Halide::Var> position = stages.out.args();
    thread_per_point(stages.out, {position.begin(), position.end()}, scheduler);
  } else {
    map_in_vectors(stages.out, stages.operands, scheduler, stages.broadcast);
  }
}

}  // namespace raglan::schedules
