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

/// A thread block is a square with this many threads on a side.
constexpr int side = 16;

/// The part of a block's output that one thread computes.
struct ThreadTile {
  int columns, rows;
};

/// Halide cannot keep a thread's values in registers across a barrier. So the partial sums of one tile of K
/// are in registers, and the totals are in shared memory. That costs two shared accesses for each partial
/// sum.
void schedule_shared_tiles(TiledSums stages, const ThreadTile& per_thread, const Halide::LoopLevel& block) {
  const auto [column, gate, row, k] = std::tuple(stages.column, stages.gate, stages.row, stages.k);
  const Var x("x");
  const Var y("y");
  stages.sums.compute_at(block)
      .store_in(MemoryType::GPUShared)
      .bound_extent(column, side * per_thread.columns)
      .bound_extent(row, side * per_thread.rows);
  for (Stage stage : {Stage(stages.sums), stages.sums.update()}) {
    stage.tile(column, row, x, y, column, row, per_thread.columns, per_thread.rows, TailStrategy::RoundUp)
        .reorder(column, gate, row, stages.batch, x, y)
        .gpu_threads(x, y)
        .vectorize(column)
        .unroll(gate)
        .unroll(row)
        .never_partition_all();
  }
  stages.sums.update().reorder(column, gate, row, stages.batch, x, y, stages.tile);

  stages.partial.compute_at(stages.sums, x).store_in(MemoryType::Register);
  stages.partial.update().reorder(column, gate, row, stages.k_in_tile).unroll(stages.k_in_tile, 8);
  for (Stage stage : {Stage(stages.partial), stages.partial.update()}) {
    stage.vectorize(column).unroll(gate).unroll(row);
  }

  // The loads are coalesced. The padding avoids bank conflicts between rows.
  const auto stage_in = [&](Func operand, const Var& across, const Var& down) {
    return operand.compute_at(stages.sums, stages.tile)
        .store_in(MemoryType::GPUShared)
        .tile(across, down, x, y, side, side, TailStrategy::RoundUp)
        .unroll(across)
        .unroll(down)
        .gpu_threads(x, y)
        .never_partition_all();
  };
  stage_in(stages.left, k, row).reorder(k, row, stages.batch, x, y).align_storage(k, side + 4);
  stage_in(stages.right, column, k).reorder(column, gate, k, stages.batch, x, y).unroll(gate);
}

void tile_output(Stage stage, const TiledSums& stages, const VarOrRVar& row, const Loops& outer,
                 const ThreadTile& per_thread, const Var& across, Scheduler& scheduler) {
  const VarOrRVar down("down", row.is_rvar);
  const VarOrRVar y("y", row.is_rvar);
  const Var x("x");
  Loops blocks{across, down};
  blocks.insert(blocks.end(), outer.begin(), outer.end());
  stage.split(stages.column, across, stages.column, side * per_thread.columns, TailStrategy::GuardWithIf)
      .split(row, down, row, side * per_thread.rows, TailStrategy::GuardWithIf)
      .split(stages.column, stages.column, x, side, TailStrategy::GuardWithIf)
      .split(row, y, row, per_thread.rows, TailStrategy::GuardWithIf)
      .reorder(stages.column, row, x, y, across, down)
      .gpu_threads(x, y)
      .never_partition_all();
  block_per_point(stage, blocks, {side, side, 1}, scheduler);
}

}  // namespace

void schedule_gpu(GemmGpuStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any_on_gpu);
  const bool is_double = stages.tiled.sums.type().bits() == 64;
  const ThreadTile per_thread{.columns = (is_double ? 2 : 4) / stages.gates,
                              .rows = std::min(scheduler.knobs["rows_per_thread"], is_double ? 2 : 4)};
  const Var across("across");
  tile_output(stages.out, stages.tiled, stages.tiled.row, {stages.tiled.batch}, per_thread, across,
              scheduler);
  schedule_shared_tiles(stages.tiled, per_thread, {stages.out, across});
}

// An RNN step has few rows, so its blocks are small, to give the GPU enough of them.
void schedule_gpu(RnnStepGpuStages stages, Scheduler& scheduler) {
  const ThreadTile per_thread{.columns = 1, .rows = 1};
  const Var across("across");
  // Halide cannot know that each row is stored by one thread.
  tile_output(stages.out.update().allow_race_conditions(), stages.tiled, stages.rank, {}, per_thread, across,
              scheduler);
  schedule_shared_tiles(stages.tiled, per_thread, {stages.out, across});
}

void schedule_gpu(FinalStateStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any_on_gpu);
  thread_per_point(stages.out.update().allow_race_conditions().reorder(stages.unit, stages.rank),
                   {stages.unit, stages.rank}, scheduler);
}

}  // namespace raglan::schedules
