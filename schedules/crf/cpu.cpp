// Each vector lane takes a tag, and the scores of the neighbouring row are broadcast. The exponentials of one
// reduction do not depend on each other, so a single vector keeps the core busy.
#include "schedules/common/tails.h"
#include "schedules/crf/knobs.h"
#include "schedules/crf/stages.h"

namespace raglan::schedules {
namespace {

void reduce_in_lanes(Halide::Func reduction, const Halide::LoopLevel& level, const Halide::Var& tag) {
  reduction.compute_at(level).store_in(Halide::MemoryType::Stack).vectorize(tag);
  reduction.update().reorder(tag, reduction.rvars()[0]).vectorize(tag).never_partition_all();
}

}  // namespace

void schedule_cpu(CrfStepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::crf_any);
  const Halide::Var band("band");
  stages.out.update()
      .split(stages.tag, band, stages.tag, stages.granule, Halide::TailStrategy::RoundUp)
      .reorder(stages.tag, band, stages.sequence)
      .vectorize(stages.tag);
  for (const Halide::Func& reduction : stages.reductions) {
    reduce_in_lanes(reduction, {stages.out, band}, stages.tag);
  }
}

void schedule_cpu(CrfSequenceStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::crf_any);
  for (Halide::Func& reduction : stages.reductions) reduction.compute_at(stages.out, stages.sequence);
}

void schedule_cpu(CrfRowStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::crf_any);
  vectorize_with_overlapping_tail(stages.out, stages.tag, stages.out.output_buffer().width(),
                                  scheduler.lanes(stages.out.type()));
}

void schedule_cpu(CrfBlockStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::crf_any);
  const Halide::Var band("band");
  stages.out.split(stages.tag, band, stages.tag, stages.granule, Halide::TailStrategy::RoundUp)
      .vectorize(stages.tag);
  reduce_in_lanes(stages.sums, {stages.out, band}, stages.tag);
}

}  // namespace raglan::schedules
