#include "schedules/common/grid.h"
#include "schedules/rnn/knobs.h"
#include "schedules/rnn/stages.h"

namespace raglan::schedules {
namespace {

/// The gates of a unit share most of their work, so they are computed together.
void unroll_gates(Halide::Func out, const Halide::Var& unit) {
  if (out.dimensions() == 3) out.reorder(out.args()[1], unit).unroll(out.args()[1]);
}

}  // namespace

void schedule_cpu(TimeStepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::rnn_any);
  const int lanes = scheduler.tuned_lanes(stages.out.types()[0]);
  unroll_gates(stages.out, stages.unit);
  Halide::Stage wide = stages.out.specialize(stages.out.output_buffers()[0].width() >= lanes);
  wide.vectorize(stages.unit, lanes, Halide::TailStrategy::ShiftInwards).never_partition_all();
  if (stages.tuned) wide.specialize(stages.has_default_activations);
}

void schedule_gpu(TimeStepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::rnn_any_on_gpu);
  unroll_gates(stages.out, stages.unit);
  thread_per_point(stages.out, {stages.unit, stages.out.args().back()}, scheduler);
}

}  // namespace raglan::schedules
