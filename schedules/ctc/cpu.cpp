#include "schedules/ctc/knobs.h"
#include "schedules/ctc/stages.h"

namespace raglan::schedules {

// A granule belongs to one sequence, so its row and its blank's score are scalars.
void schedule_cpu(CtcStepStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ctc_any);
  stages.out.vectorize(stages.lane).never_partition_all();
}

void schedule_cpu(const CtcLossStages& /*stages*/, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ctc_any);
}

// The host calls this on rows that fit in the cache, so the updates find them there.
void schedule_cpu(CtcGradientStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ctc_any);
  stages.out.vectorize(stages.which, scheduler.lanes(stages.out.type()), Halide::TailStrategy::GuardWithIf);
  for (int i = 0; i < stages.out.num_update_definitions(); ++i) stages.out.update(i).never_partition_all();
}

}  // namespace raglan::schedules
