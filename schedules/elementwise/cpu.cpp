#include "generators/compiler/passes/prefetch.h"
#include "schedules/elementwise/knobs.h"
#include "schedules/elementwise/stages.h"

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
      // An overlapping tail is much cheaper than a masked one, but in place it would apply the formula twice.
      const Halide::Var within;
      stage.specialize(!stages.in_place && stages.out.output_buffers()[0].width() >= step)
          .split(stages.column, stages.column, within, step, TailStrategy::ShiftInwards)
          .vectorize(within, lanes)
          .unroll(within);
    }
    stage.vectorize(stages.column, lanes, TailStrategy::GuardWithIf);
  };

  for (const Halide::ImageParam& operand : stages.operands) {
    gen::prefetch_ahead(scheduler.pipeline, operand.name(), stages.column, scheduler.knobs["prefetch_bytes"]);
  }
  if (stages.operands.size() < 2) {
    vectorize(stages.out);
    return;
  }
  // There is one loop nest for dense operands, and one more for each operand that may broadcast a single
  // element.
  for (auto repeated = std::ssize(stages.operands); repeated >= 0; --repeated) {
    Halide::Expr has_these_strides;
    for (int i = 0; const Halide::ImageParam& operand : stages.operands) {
      const Halide::Expr matches = operand.dim(0).stride() == (i++ == repeated ? 0 : 1);
      has_these_strides = has_these_strides.defined() ? has_these_strides && matches : matches;
    }
    vectorize(stages.out.specialize(has_these_strides));
  }
  stages.out.specialize_fail("an operand is strided along its rows");
}

}  // namespace raglan::schedules
