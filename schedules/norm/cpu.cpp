#include "schedules/norm/knobs.h"
#include "schedules/norm/stages.h"

namespace raglan::schedules {

namespace {

using Halide::Func;
using Halide::MemoryType;
using Halide::TailStrategy;

void compute_lanes_at(RowSum& sum, const Halide::LoopLevel& level, const Halide::Var& lane) {
  sum.lanes.compute_at(level).vectorize(lane).update().reorder(lane, sum.lanes.rvars()[0]).vectorize(lane);
  for (Func& folded : sum.folded) folded.compute_at(level).vectorize(lane);
}

/// A group of rows stays in L1 between the two passes, and the group's square roots and divisions are
/// vectorized together.
class RowGroups {
 public:
  RowGroups(NormStages& stages, Scheduler& scheduler) : stages_(stages) {
    scheduler.knobs.open(tuning::norm_any);
    rows_ = scheduler.knobs["rows_per_group"];
    has_narrow_case_ = stages.is_narrow.defined() && !scheduler.is_fallback();
    stages.out.split(stages.row, group_, stages.row, rows_, TailStrategy::GuardWithIf)
        .never_partition(group_, stages.row);
    if (has_narrow_case_) {
      vectorize_rows(stages.out.specialize(stages.is_narrow).reorder(stages.column, stages.row));
    }
    stages.out.vectorize(stages.column, scheduler.lanes(Halide::Float(32)), TailStrategy::GuardWithIf);
    across_rows(stages.constants);
  }

  void schedule_sums() const {
    for (RowSum& sum : stages_.sums) {
      Func totals = compute_for_each(sum.total.in());
      if (has_narrow_case_) vectorize_rows(totals.specialize(stages_.is_narrow));
      const Halide::LoopLevel each_row(totals, stages_.row);
      sum.total.compute_at(each_row);
      compute_lanes_at(sum, each_row, stages_.lane);
    }
  }

  void across_rows(const Func& stage) const { vectorize_rows(compute_for_each(stage)); }

  [[nodiscard]] Func compute_for_each(Func stage) const {
    return stage.compute_at(stages_.out, group_)
        .bound_storage(stages_.row, rows_)
        .hoist_storage_root()
        .store_in(MemoryType::Stack);
  }

 private:
  void vectorize_rows(Halide::Stage stage) const {
    const Halide::Var vector("vector");
    stage.split(stages_.row, vector, stages_.row, std::min(rows_, 4), TailStrategy::GuardWithIf)
        .vectorize(stages_.row);
  }

  NormStages& stages_;
  Halide::Var group_{"group"};
  int rows_ = 0;
  bool has_narrow_case_ = false;
};

}  // namespace

void schedule_cpu(NormStages stages, Scheduler& scheduler) { RowGroups(stages, scheduler).schedule_sums(); }

void schedule_cpu(QuickNormStages stages, Scheduler& scheduler) {
  const RowGroups groups(stages, scheduler);
  groups.schedule_sums();
  QuickSum& quick = stages.quick;
  groups.across_rows(quick.moments);
  quick.total.compute_at(groups.compute_for_each(quick.total.in()), stages.row);
  compute_lanes_at(quick, {quick.total, quick.total.rvars()[0]}, stages.lane);
  // Each specialization duplicates the code, which is not worth its size for SSE4.1.
  if (scheduler.is_fallback()) return;
  for (const Halide::Expr& condition : quick.common_cases) stages.out.specialize(condition);
}

}  // namespace raglan::schedules
