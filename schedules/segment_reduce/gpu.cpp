#include "schedules/common/gpu_vectors.h"
#include "schedules/segment_reduce/knobs.h"
#include "schedules/segment_reduce/stages.h"

namespace raglan::schedules {

namespace {

using Halide::Expr;
using Halide::Func;
using Halide::TailStrategy;

constexpr int warp = 32;

/// A thread block's dimensions are (column, lane, group). Narrow rows leave room for more groups, so a warp
/// is full at any width. With one column, a warp reads 32 short sequences, or 8 adjacent rows of each of 4
/// segments.
struct ThreadBlocks {
  ThreadBlocks(const GroupStages& stages, Scheduler& scheduler)
      : lanes(wide_lanes(stages.tensors[0].type())), wide(all_vector_aligned(stages.tensors, lanes)) {
    const Expr width = stages.tensors[0].width();
    const Expr wanted = select(wide, min(width / lanes, scheduler.knobs["max_vectors"]), min(width, warp));
    columns = 1 << (32 - count_leading_zeros(Halide::cast<std::uint32_t>(wanted - 1)));
    groups = scheduler.knobs["block_threads"] / stages.group_lanes / columns;
  }

  /// Schedules the update of `out` on the grid. `inner` lists the serial loops inside one thread.
  void cover(const GroupStages& stages, const Loops& inner, Scheduler& scheduler) const {
    const Halide::RVar block("block");
    Loops order{element};
    order.insert(order.end(), inner.begin(), inner.end());
    order.insert(order.end(), {stages.column, stages.storing_lane, stages.storing_group, across, block});
    // Halide cannot know that each row is stored by one thread.
    Halide::Stage any = Func(stages.out).update().allow_race_conditions();
    for (auto [stage, vector] : {std::pair(any.specialize(wide), lanes), std::pair(any, 1)}) {
      stage.split(stages.column, stages.column, element, vector, TailStrategy::RoundUp)
          .split(stages.column, across, stages.column, clamp(columns, 1, warp), TailStrategy::GuardWithIf)
          .split(stages.storing_group, block, stages.storing_group, max(groups, 1), TailStrategy::GuardWithIf)
          .reorder(order)
          .never_partition_all()
          .vectorize(element)
          .gpu_threads(stages.column, stages.storing_lane, stages.storing_group);
      block_per_point(stage, {across, block}, {columns, stages.group_lanes, groups}, scheduler);
    }
  }

  Halide::Var element{"element"}, across{"across"};
  int lanes;
  Expr wide, columns, groups;
};

void keep_in_registers(Func sums, const Func& reader, const Halide::Var& column) {
  sums.compute_at(reader, column).store_in(Halide::MemoryType::Register).vectorize(column);
  if (sums.has_update_definition()) sums.update().reorder(column, sums.rvars()[0]).vectorize(column);
}

}  // namespace

void schedule_gpu(GroupReduceStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::segment_reduce_any_on_gpu);
  const Halide::Var column = stages.column;
  const ThreadBlocks blocks(stages, scheduler);
  blocks.cover(stages, {}, scheduler);

  Func shared = stages.shared.in(stages.total);
  shared.compute_at(stages.out, blocks.across)
      .store_in(Halide::MemoryType::GPUShared)
      .bound_storage(column, blocks.columns * select(blocks.wide, blocks.lanes, 1))
      .bound_storage(stages.group, blocks.groups);
  for (auto [stage, vector] :
       {std::pair(shared.specialize(blocks.wide), blocks.lanes), std::pair(Halide::Stage(shared), 1)}) {
    stage.split(column, column, blocks.element, vector, TailStrategy::RoundUp)
        .never_partition_all()
        .vectorize(blocks.element)
        .gpu_threads(column, stages.lane, stages.group);
  }
  for (const Func& partial : stages.partials) keep_in_registers(partial, shared, column);
  keep_in_registers(stages.total, stages.out, column);
}

void schedule_gpu(GroupWriteStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::segment_reduce_any_on_gpu);
  stages.out.update().unroll(stages.row);
  ThreadBlocks(stages, scheduler).cover(stages, {stages.row, stages.quad}, scheduler);
  for (const Func& partial : stages.partials) keep_in_registers(partial, stages.out, stages.column);
  // A quad's loads all come before its stores, because `ptxas` cannot move a load above a store.
  stages.values.compute_at(stages.out, stages.quad)
      .store_in(Halide::MemoryType::Register)
      .vectorize(stages.column)
      .unroll(stages.values.args()[1]);
}

}  // namespace raglan::schedules
