// The schedules that convert a row for a low-precision GEMM. Their algorithms fix the vector width, so they
// have no knobs.
#include "schedules/gemm/stages.h"

namespace raglan::schedules {

using Halide::Func;
using Halide::MemoryType;

// One pass rotates each block in registers, and stores it in L1. Another scales the row and packs it.
void schedule_cpu(QuantizerStages stages, Scheduler& scheduler) {
  // The order keeps few values live: one vector at a time goes through the first stages, and one register's
  // worth of lanes through the others.
  const Halide::Var part("part");
  Func mixed = stages.rotation[stages.stages_within_vectors - 1];
  Func rotated = stages.rotation.back();
  for (std::size_t index = 0; index + 1 < stages.rotation.size(); ++index) {
    Func stage =
        stages.rotation[index].store_in(MemoryType::Register).vectorize(stages.lane).unroll(stages.vector);
    if (index + 1 < stages.stages_within_vectors) {
      stage.compute_at(mixed, stages.vector).bound(stages.lane, 0, stages.lanes);
    } else {
      stage.compute_at(rotated, index < stages.stages_within_vectors ? stages.block : part)
          .bound(stages.vector, 0, stages.vectors);
    }
  }
  rotated.compute_root()
      .store_in(MemoryType::Stack)
      .bound(stages.lane, 0, stages.lanes)
      .bound(stages.vector, 0, stages.vectors)
      .bound_storage(stages.block, stages.max_blocks)
      .split(stages.lane, part, stages.lane, scheduler.lanes(rotated.type()))
      .reorder(stages.lane, stages.vector, part)
      .vectorize(stages.lane)
      .unroll(stages.vector)
      .unroll(part);

  for (auto [by_lane, whole] :
       {std::pair(stages.peaks, stages.peak), std::pair(stages.totals, stages.total)}) {
    if (!whole.defined()) continue;
    by_lane.compute_root().store_in(MemoryType::Register).vectorize(stages.lane);
    by_lane.update().reorder(stages.lane, by_lane.rvars()[0]).vectorize(stages.lane);
    whole.compute_root().store_in(MemoryType::Register).update().atomic(true).vectorize(whole.rvars()[0]);
  }
  stages.factor.compute_root().store_in(MemoryType::Register);

  const Halide::Var index = stages.words.args()[0];
  const Halide::Var half("half");
  stages.words.split(index, index, half, 2, Halide::TailStrategy::RoundUp)
      .unroll(half)
      .vectorize(index, stages.lanes, Halide::TailStrategy::RoundUp);
  stages.header.unroll(stages.header.args()[0]);
}

void schedule_cpu(SharesStages stages, Scheduler& /*scheduler*/) {
  stages.by_lane.compute_root().store_in(MemoryType::Stack).update().vectorize(stages.r.x);
  stages.total.compute_root().store_in(MemoryType::Stack);
  stages.shares.update().allow_race_conditions().vectorize(stages.r.x);
}

void schedule_cpu(RoundingStages stages, Scheduler& /*scheduler*/) {
  stages.words.update().allow_race_conditions().unroll(stages.r.x).vectorize(stages.r.y);
}

}  // namespace raglan::schedules
