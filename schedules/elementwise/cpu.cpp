#include "schedules/elementwise/spaces.h"
#include "schedules/elementwise/stages.h"
#include "schedules/prefetch.h"

namespace raglan::schedules {

using Halide::TailStrategy;

void schedule_cpu(ElementwiseStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(stages.cost == Cost::light   ? tuning::elementwise_light
                       : stages.cost == Cost::heavy ? tuning::elementwise_heavy
                                                    : tuning::elementwise_scalar);
  if (stages.cost == Cost::scalar) return;

  const int lanes = scheduler.tuned_lanes(stages.widest);
  const int step = lanes * scheduler.knobs["vectors_per_step"];
  const auto vectorize = [&](Halide::Stage stage) {
    if (stages.tuned) {
      // An overlapping last step is much cheaper than a masked one, but in place it would be applied twice.
      const Halide::Var within;
      stage.specialize(!stages.in_place && stages.width >= step)
          .split(stages.column, stages.column, within, step, TailStrategy::ShiftInwards)
          .vectorize(within, lanes)
          .unroll(within);
    }
    stage.vectorize(stages.column, lanes, TailStrategy::GuardWithIf);
  };

  for (const Halide::ImageParam& operand : stages.operands) {
    prefetch_ahead(scheduler, operand.name(), stages.column, scheduler.knobs["prefetch_bytes"]);
  }
  if (!stages.y_stride.defined()) {
    vectorize(stages.out);
    return;
  }
  for (const auto& [x, y] : {std::pair{1, 1}, {1, 0}, {0, 1}}) {
    vectorize(stages.out.specialize(stages.x_stride == x && stages.y_stride == y));
  }
  stages.out.specialize_fail("an operand is strided along its rows");
}

}  // namespace raglan::schedules
