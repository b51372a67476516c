#include "schedules/segment_reduce/stages.h"
#include "schedules/wide.h"

namespace raglan::schedules {

using Halide::Expr;
using Halide::RVar;
using Halide::TailStrategy;
using Halide::Var;

constexpr Knob block_threads{"gpu_block_threads", 256, 256, 512};
constexpr Knob most_vectors{"gpu_most_vectors", 16, 1, 32};
constexpr int warp = 32;

// A block is columns by members by teams. Narrow rows leave room for more teams, so a warp is full at any
// width: with one column, it reads 32 short sequences, or 8 adjacent rows of each of 4 segments.
void schedule_gpu(TeamStages stages, Scheduler& scheduler) {
  const Var column = stages.column;
  const Var lane("lane");
  const Var across("across");
  Halide::Func shared = stages.shared.in(stages.total);
  const int lanes = wide_lanes(stages.tensors[0].type());
  const Expr wide = all_hold_vectors(stages.tensors, lanes);
  const Expr width = stages.tensors[0].width();
  const Expr wanted = select(wide, min(width / lanes, scheduler.knobs[most_vectors]), min(width, warp));
  const Expr columns = 1 << (32 - count_leading_zeros(Halide::cast<std::uint32_t>(wanted - 1)));
  const Expr teams = scheduler.knobs[block_threads] / stages.members / columns;

  const auto tile = [&](Halide::Stage storing, Halide::Stage sharing, int vector) {
    const RVar group("group");
    storing.split(column, column, lane, vector, TailStrategy::RoundUp)
        .split(column, across, column, clamp(columns, 1, warp), TailStrategy::GuardWithIf)
        .split(stages.storing_team, group, stages.storing_team, max(teams, 1), TailStrategy::GuardWithIf)
        .reorder(lane, column, stages.storing_member, stages.storing_team, across, group)
        .never_partition_all()
        .vectorize(lane)
        .gpu_threads(column, stages.storing_member, stages.storing_team);
    block_per_point(storing, {across, group}, {columns, stages.members, teams}, scheduler);
    sharing.split(column, column, lane, vector, TailStrategy::RoundUp)
        .never_partition_all()
        .vectorize(lane)
        .gpu_threads(column, stages.member, stages.team);
  };
  // Halide cannot know that each result has a row of its own.
  Halide::Stage storing = stages.out.update().allow_race_conditions();
  tile(storing.specialize(wide), shared.specialize(wide), lanes);
  tile(storing, shared, 1);

  shared.compute_at(stages.out, across).store_in(Halide::MemoryType::GPUShared);
  shared.bound_storage(column, columns * select(wide, lanes, 1)).bound_storage(stages.team, teams);
  stages.total.compute_at(stages.out, column);
  for (Halide::Func& strand : stages.strands) strand.compute_at(shared, column);
  stages.strands.push_back(stages.total);
  for (Halide::Func& sums : stages.strands) {
    sums.store_in(Halide::MemoryType::Register)
        .vectorize(column)
        .update()
        .reorder(column, sums.rvars()[0])
        .vectorize(column);
  }
}

}  // namespace raglan::schedules
