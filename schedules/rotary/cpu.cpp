#include "schedules/rotary/knobs.h"
#include "schedules/rotary/stages.h"

namespace raglan::schedules {

// Both sides of a vector of pairs share their loads. A row's angles stay in L1 for all its heads.
void schedule_cpu(RotaryStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::rotary_any);
  const Halide::RVar lane("lane");
  stages.out.update()
      .allow_race_conditions()
      .split(stages.pair, stages.pair, lane, scheduler.tuned_lanes(stages.type),
             Halide::TailStrategy::GuardWithIf)
      .vectorize(lane)
      .unroll(stages.side)
      .never_partition(stages.head, stages.row);
}

}  // namespace raglan::schedules
