#include "schedules/rnn/knobs.h"
#include "schedules/rnn/stages.h"

namespace raglan::schedules {

// An activation is a long chain of dependent operations, so several vectors are interleaved to hide its
// latency.
void schedule_cpu(CellStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::rnn_any);
  const Halide::Var group("group");
  const int lanes = scheduler.tuned_lanes(stages.out.types()[0]);
  const auto in_groups = [&](Halide::Stage stage, int units, Halide::TailStrategy tail) {
    stage.split(stages.unit, group, stages.unit, units, tail).vectorize(stages.unit);
  };
  if (stages.tuned) {
    const int units = lanes * scheduler.knobs["vectors_per_step"];
    Halide::Stage with_defaults = stages.out.specialize(stages.has_default_activations);
    in_groups(with_defaults.specialize(stages.out.output_buffers()[0].width() % units == 0), units,
              Halide::TailStrategy::RoundUp);
    in_groups(with_defaults, lanes, Halide::TailStrategy::Predicate);
  }
  in_groups(stages.out, lanes, Halide::TailStrategy::GuardWithIf);
}

}  // namespace raglan::schedules
