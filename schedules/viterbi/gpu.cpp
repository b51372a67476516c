#include "schedules/common/grid.h"
#include "schedules/viterbi/knobs.h"
#include "schedules/viterbi/stages.h"

namespace raglan::schedules {

// These schedules allow race conditions, because Halide cannot know that the sequences do not overlap.

void schedule_gpu(ViterbiStepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::viterbi_any_on_gpu);
  thread_per_point(stages.out.update().reorder(stages.tag, stages.sequence).allow_race_conditions(),
                   {stages.tag, stages.sequence}, scheduler);
  stages.best.compute_at(stages.out, stages.tag);
}

// Of the previous step's scores, a thread loads from global memory only the one that it stored itself. It
// gets the other tags' scores from shared memory.
void schedule_gpu(ViterbiAllStepsStages stages, Scheduler& /*scheduler*/) {
  stages.out.update()
      .allow_race_conditions()
      .reorder(stages.tag, stages.step, stages.sequence)
      .gpu_blocks(stages.sequence)
      .gpu_threads(stages.tag)
      .never_partition_all();
  stages.before.compute_at(stages.out, stages.step)
      .store_in(Halide::MemoryType::GPUShared)
      .gpu_threads(stages.tag);
  stages.best.compute_at(stages.out, stages.tag);
}

void schedule_gpu(ViterbiTraceStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::viterbi_any_on_gpu);
  for (int i = 0; i < std::ssize(stages.sequences); ++i) {
    thread_per_point(stages.path.update(i).allow_race_conditions(), {stages.sequences[i]}, scheduler);
  }
  stages.last.compute_at(stages.path, stages.sequences[0]);
}

}  // namespace raglan::schedules
