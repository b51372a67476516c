#include "schedules/norm/knobs.h"
#include "schedules/norm/stages.h"

namespace raglan::schedules {

using Halide::MemoryType;
using Halide::TailStrategy;

// A group of rows stays in L1 between the two passes, and the group's square roots and divisions are
// vectorized together.
void schedule_cpu(NormStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::norm_any);
  const Halide::Var group("group");
  const int rows = scheduler.knobs["rows_per_group"];
  stages.out.split(stages.row, group, stages.row, rows, TailStrategy::GuardWithIf)
      .vectorize(stages.column, scheduler.lanes(Halide::Float(32)), TailStrategy::GuardWithIf)
      .never_partition(group, stages.row);
  stages.constants.compute_at(stages.out, group)
      .bound_storage(stages.row, rows)
      .hoist_storage_root()
      .store_in(MemoryType::Stack)
      .vectorize(stages.row, std::min(rows, 4), TailStrategy::GuardWithIf);
  for (RowSum& sum : stages.sums) {
    const Halide::Func totals = sum.total.in();
    Halide::Func(totals)
        .compute_at(stages.out, group)
        .bound_storage(stages.row, rows)
        .hoist_storage_root()
        .store_in(MemoryType::Stack);
    sum.total.compute_at(totals, stages.row);
    sum.lanes.compute_at(totals, stages.row).vectorize(stages.lane).update().vectorize(stages.lane);
    for (Halide::Func& folded : sum.folded) {
      folded.compute_at(totals, stages.row).vectorize(stages.lane);
    }
  }
}

}  // namespace raglan::schedules
