#include <algorithm>

#include "schedules/random/knobs.h"
#include "schedules/random/stages.h"

namespace raglan::schedules {

using Halide::MemoryType;

// Philox and the distribution's maths each have their own loop over several groups. Each is a long chain of
// dependent operations, and a short loop body lets the CPU overlap neighbouring iterations.
void schedule_cpu(RandomStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::random_any);
  const Halide::Var part("part");
  const Halide::Var step("step");
  const int lanes = std::min(scheduler.tuned_lanes(Halide::UInt(32)), stages.group_lanes);
  const int groups = scheduler.knobs["groups_per_step"];

  stages.out.split(stages.group, step, stages.group, groups, Halide::TailStrategy::GuardWithIf)
      .never_partition_all();
  stages.out.vectorize(stages.column, lanes).unroll(stages.column);
  stages.words.compute_at(stages.out, step).store_in(MemoryType::Stack).bound_storage(stages.group, groups);
  stages.words.split(stages.lane, part, stages.lane, lanes).vectorize(stages.lane);
  for (Halide::Func& round : stages.rounds) {
    round.compute_at(stages.words, part).vectorize(stages.lane, lanes);
  }
  stages.values.compute_at(stages.out, stages.group)
      .store_in(MemoryType::Stack)
      .bound(stages.lane, 0, stages.group_lanes);
  if (stages.vector_maths) stages.values.vectorize(stages.lane, lanes);
}

void schedule_cpu(RedrawStages stages, Scheduler& scheduler) {
  schedule_cpu(static_cast<RandomStages&>(stages), scheduler);
  stages.pending.update().atomic().vectorize(stages.counted_column, stages.group_lanes);
}

}  // namespace raglan::schedules
