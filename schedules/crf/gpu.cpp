// Each result has a thread, and the threads of a row's tags share a warp.
#include "schedules/common/grid.h"
#include "schedules/crf/knobs.h"
#include "schedules/crf/stages.h"

namespace raglan::schedules {

void schedule_gpu(CrfStepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::crf_any_on_gpu);
  // Halide cannot know that the sequences do not overlap.
  thread_per_point(stages.out.update().reorder(stages.tag, stages.sequence).allow_race_conditions(),
                   {stages.tag, stages.sequence}, scheduler);
  for (Halide::Func& reduction : stages.reductions) reduction.compute_at(stages.out, stages.tag);
}

void schedule_gpu(CrfSequenceStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::crf_any_on_gpu);
  thread_per_point(stages.out, {stages.sequence}, scheduler);
  for (Halide::Func& reduction : stages.reductions) reduction.compute_at(stages.out, stages.sequence);
}

void schedule_gpu(CrfRowStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::crf_any_on_gpu);
  thread_per_point(stages.out, {stages.tag, stages.row}, scheduler);
}

void schedule_gpu(CrfBlockStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::crf_any_on_gpu);
  const std::vector<Halide::Var> position = stages.out.args();
  thread_per_point(stages.out, {position.begin(), position.end()}, scheduler);
  stages.sums.compute_at(stages.out, stages.tag);
}

}  // namespace raglan::schedules
