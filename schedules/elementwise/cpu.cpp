#include "schedules/elementwise/stages.h"

namespace raglan::schedules {

using Halide::TailStrategy;

constexpr Knob vectors_per_step{"vectors_per_step", 2, 1, 8};

void schedule_cpu(ElementwiseStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(stages.cost == Cost::light   ? 256 << 10
                                 : stages.cost == Cost::heavy ? 64 << 10
                                                              : 16 << 10);
  if (stages.cost == Cost::scalar) return;

  const int lanes = scheduler.lanes(stages.widest);
  const int step = lanes * scheduler.knobs[vectors_per_step];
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
