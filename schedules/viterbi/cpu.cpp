#include "schedules/viterbi/knobs.h"
#include "schedules/viterbi/stages.h"

namespace raglan::schedules {

// Each vector lane takes a new tag, in the widest bands that divide the number of tags. The score of each
// previous tag is broadcast.
void schedule_cpu(ViterbiStepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::viterbi_any);
  const Halide::Var tag = stages.tag;
  const Halide::Var band("band");
  const Halide::Expr tags = stages.out.output_buffers()[0].width();
  const int lanes = scheduler.lanes(stages.best.types()[0]);
  const int widest = stages.tuned ? lanes * scheduler.knobs["vectors_per_step"] : 0;
  stages.best.compute_at(stages.out, band).store_in(Halide::MemoryType::Stack);
  stages.best.update().reorder(tag, stages.best.rvars()[0]);

  const auto in_bands_of = [&](int size, Halide::Stage store, const Halide::Stage& first,
                               const Halide::Stage& next) {
    store.split(tag, band, tag, size, Halide::TailStrategy::RoundUp).reorder(tag, band, stages.sequence);
    for (Halide::Stage stage : {store, first, next}) stage.vectorize(tag, lanes).unroll(tag);
  };
  for (int size = widest; size > stages.granule; size /= 2) {
    const Halide::Expr divides = tags % size == 0;
    in_bands_of(size, stages.out.update().specialize(divides), stages.best.specialize(divides),
                stages.best.update().specialize(divides));
  }
  in_bands_of(stages.granule, stages.out.update(), stages.best, stages.best.update());
}

void schedule_cpu(ViterbiTraceStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::viterbi_any);
  stages.last.compute_at(stages.path, stages.sequences[0]);
}

}  // namespace raglan::schedules
