#include "schedules/sort/knobs.h"
#include "schedules/sort/stages.h"

namespace raglan::schedules {

// A window's keys and ranks stay in registers. Each other key is broadcast from L1, and then costs a
// comparison and a subtraction for each vector.
void schedule_cpu(RankStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::sort_ranks);
  const Halide::Var lane = stages.lane;
  const int lanes = scheduler.tuned_lanes(stages.rank.type());
  stages.order.update().unroll(stages.row).never_partition_all();
  stages.padded.compute_at(stages.order, stages.sequence).store_in(Halide::MemoryType::Stack);
  stages.padded.update().reorder(lane, stages.padded.rvars()[0]).vectorize(lane, lanes).unroll(lane);
  stages.rank.compute_at(stages.order, stages.window)
      .store_in(Halide::MemoryType::Stack)
      .vectorize(lane, lanes)
      .unroll(lane);
  for (int i = 0; i < stages.rank.num_update_definitions(); ++i) {
    const std::vector<Halide::RVar> others = stages.rank.rvars(i);
    std::vector<Halide::VarOrRVar> loops{lane};
    loops.insert(loops.end(), others.begin(), others.end());
    Halide::Stage update = stages.rank.update(i).reorder(loops).vectorize(lane, lanes).unroll(lane);
    if (!others.empty() && !scheduler.is_fallback()) update.unroll(others[0]);
  }
}

void schedule_cpu(LeastKeysStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::sort_least);
  stages.least.compute_at(stages.out, stages.group).update().atomic().vectorize(stages.member);
}

}  // namespace raglan::schedules
