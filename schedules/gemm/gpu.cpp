#include "schedules/common/grid.h"
#include "schedules/gemm/knobs.h"
#include "schedules/gemm/stages.h"

namespace raglan::schedules {
namespace {

using Halide::Func;
using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;
using Halide::VarOrRVar;

/// A block is this many threads each way.
constexpr int side = 16;

/// What each thread has of its block.
struct Share {
  int columns, rows;
};

/// Halide cannot hold a thread's values in registers across a barrier. So each tile's chains are in
/// registers, and their totals in shared memory, which costs two accesses for each chain.
void share_tiles(TiledSums stages, const Share& share, const Halide::LoopLevel& block) {
  const auto [column, gate, row, term] = std::tuple(stages.column, stages.gate, stages.row, stages.term);
  const Var x("x");
  const Var y("y");
  stages.sums.compute_at(block)
      .store_in(MemoryType::GPUShared)
      .bound_extent(column, side * share.columns)
      .bound_extent(row, side * share.rows);
  for (Stage stage : {Stage(stages.sums), stages.sums.update()}) {
    stage.tile(column, row, x, y, column, row, share.columns, share.rows, TailStrategy::RoundUp)
        .reorder(column, gate, row, stages.batch, x, y)
        .gpu_threads(x, y)
        .vectorize(column)
        .unroll(gate)
        .unroll(row)
        .never_partition_all();
  }
  stages.sums.update().reorder(column, gate, row, stages.batch, x, y, stages.tile);

  stages.chain.compute_at(stages.sums, x).store_in(MemoryType::Register);
  stages.chain.update().reorder(column, gate, row, stages.term_in_tile).unroll(stages.term_in_tile, 8);
  for (Stage stage : {Stage(stages.chain), stages.chain.update()}) {
    stage.vectorize(column).unroll(gate).unroll(row);
  }

  // Neighbouring threads read neighbouring elements. The padding keeps two rows out of one bank.
  const auto stage_in = [&](Func operand, const Var& across, const Var& down) {
    return operand.compute_at(stages.sums, stages.tile)
        .store_in(MemoryType::GPUShared)
        .tile(across, down, x, y, side, side, TailStrategy::RoundUp)
        .unroll(across)
        .unroll(down)
        .gpu_threads(x, y)
        .never_partition_all();
  };
  stage_in(stages.left, term, row).reorder(term, row, stages.batch, x, y).align_storage(term, side + 4);
  stage_in(stages.right, column, term).reorder(column, gate, term, stages.batch, x, y).unroll(gate);
}

void cover(Stage stage, const TiledSums& stages, const VarOrRVar& row, const Loops& outer, const Share& share,
           const Var& across, Scheduler& scheduler) {
  const VarOrRVar down("down", row.is_rvar);
  const VarOrRVar y("y", row.is_rvar);
  const Var x("x");
  Loops blocks{across, down};
  blocks.insert(blocks.end(), outer.begin(), outer.end());
  stage.split(stages.column, across, stages.column, side * share.columns, TailStrategy::GuardWithIf)
      .split(row, down, row, side * share.rows, TailStrategy::GuardWithIf)
      .split(stages.column, stages.column, x, side, TailStrategy::GuardWithIf)
      .split(row, y, row, share.rows, TailStrategy::GuardWithIf)
      .reorder(stages.column, row, x, y, across, down)
      .gpu_threads(x, y)
      .never_partition_all();
  block_per_point(stage, blocks, {side, side, 1}, scheduler);
}

}  // namespace

void schedule_gpu(GemmGpuStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any_on_gpu);
  const bool is_double = stages.tiled.sums.type().bits() == 64;
  const Share share{.columns = is_double ? 2 : 4,
                    .rows = std::min(scheduler.knobs["rows_per_thread"], is_double ? 2 : 4)};
  const Var across("across");
  cover(stages.out, stages.tiled, stages.tiled.row, {stages.tiled.batch}, share, across, scheduler);
  share_tiles(stages.tiled, share, {stages.out, across});
}

// A step has few rows, so its blocks are small, to make many of them.
void schedule_gpu(RnnStepGpuStages stages, Scheduler& scheduler) {
  const Share share{.columns = 1, .rows = 1};
  const Var across("across");
  // Halide cannot know that each row is stored by one thread.
  cover(stages.out.update().allow_race_conditions(), stages.tiled, stages.rank, {}, share, across, scheduler);
  share_tiles(stages.tiled, share, {stages.out, across});
}

void schedule_gpu(FinalStateStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any_on_gpu);
  thread_per_point(stages.out.update().allow_race_conditions().reorder(stages.unit, stages.rank),
                   {stages.unit, stages.rank}, scheduler);
}

}  // namespace raglan::schedules
