#include "generators/compiler/passes/software_pipeline.h"
#include "schedules/common/thread_grid.h"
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

constexpr int floats_per_load = 4;

/// Schedules a GEMM whose sums stay in registers from the first tile of K to the last.
class TiledSchedule {
 public:
  explicit TiledSchedule(const TiledStages& stages)
      : stages_(stages),
        tiled_(stages.tiled),
        shape_(tiled_.shape),
        threads_(shape_.threads_across, shape_.threads_down),
        adjacent_columns_(std::min(shape_.columns_per_thread, floats_per_load)) {}

  void apply(const Stage& storing, const VarOrRVar& row, const Loops& batch, Scheduler& scheduler) {
    store_results(storing, row, batch, scheduler);
    keep_sums_in_registers();
    stage_operands();
    gen::load_one_iteration_early(scheduler.pipeline, tiled_.in_block.y);
  }

 private:
  [[nodiscard]] int columns() const { return shape_.threads_across * shape_.columns_per_thread; }
  [[nodiscard]] int rows() const { return shape_.threads_down * shape_.rows_per_thread; }

  /// Neighbouring threads take neighbouring groups of columns, so that a warp's accesses are contiguous.
  void assign_tile(Stage stage, const VarOrRVar& row, const Loops& inner, const Loops& outer) const {
    stage.split(tiled_.column, tiled_.column, x_, shape_.threads_across).unroll(tiled_.column);
    ThreadGrid::assign_rows(stage, x_, row, shape_.rows_per_thread, inner, outer);
  }

  void store_results(Stage storing, const VarOrRVar& row, const Loops& batch, Scheduler& scheduler) {
    const Var column = tiled_.column;
    const VarOrRVar down("down", row.is_rvar);
    // Aligned rows hold whole vectors, so only a vector's first column needs a bounds test.
    const bool is_aligned = shape_.lanes > 1;
    storing
        .split(column, column, lane_, adjacent_columns_,
               is_aligned ? TailStrategy::RoundUp : TailStrategy::GuardWithIf)
        .split(column, across_, column, columns() / adjacent_columns_, TailStrategy::GuardWithIf)
        .split(row, down, row, rows(), TailStrategy::GuardWithIf);
    Loops blocks{across_, down};
    blocks.insert(blocks.end(), batch.begin(), batch.end());
    // The loop over rows is not unrolled, because the activations' code is long.
    assign_tile(storing, row, {lane_, column, row}, blocks);
    is_aligned ? storing.vectorize(lane_) : storing.unroll(lane_);
    block_per_point(storing, blocks, threads_.extents(), scheduler);

    Func result = stages_.result;
    result.compute_at(stages_.out, is_aligned ? column : lane_).store_in(MemoryType::Register);
    if (is_aligned) result.vectorize(column, adjacent_columns_, TailStrategy::RoundUp);
    for (const Halide::Expr& condition : stages_.cases) result.specialize(condition);
  }

  void keep_sums_in_registers() {
    const auto [column, gate, row] = std::tuple(tiled_.column, tiled_.gate, tiled_.row);
    const auto unroll_tile = [&](Stage stage, const Loops& summed = {}, const Loops& outer = {}) {
      Loops inner{lane_, column, gate, row};
      inner.insert(inner.end(), summed.begin(), summed.end());
      stage.split(column, column, lane_, adjacent_columns_, TailStrategy::RoundUp).vectorize(lane_);
      assign_tile(stage, row, inner, outer);
      stage.unroll(gate).unroll(row);
    };
    tiled_.sums.compute_at(stages_.out, across_);
    tiled_.partial.compute_at(tiled_.sums, tiled_.blocks);
    for (Func sums : {tiled_.sums, tiled_.partial}) {
      unroll_tile(
          sums.store_in(MemoryType::Register).bound_extent(column, columns()).bound_extent(row, rows()));
    }
    unroll_tile(tiled_.sums.update(), {}, {tiled_.blocks});
    unroll_tile(tiled_.partial.update(), {tiled_.in_block.x}, {tiled_.in_block.y});
  }

  void stage_operands() {
    // Neighbouring threads load neighbouring elements of the `dense` dimension.
    const auto stage = [&](Func operand, const Var& dense, const Var& strided, const Loops& inner) {
      operand.compute_at(tiled_.partial, tiled_.in_block.y)
          .store_in(MemoryType::GPUShared)
          .split(dense, dense, lane_, shape_.lanes, TailStrategy::RoundUp)
          .vectorize(lane_);
      Loops order = inner;
      order.insert(order.end(), {dense, strided});
      threads_.round_robin(operand.reorder(order).fuse(dense, strided, dense), dense, inner);
      return operand;
    };
    const auto [column, gate, row, k] = std::tuple(tiled_.column, tiled_.gate, tiled_.row, tiled_.k);
    Func left = stage(tiled_.left, k, row, {lane_});
    Func right = stage(tiled_.right, column, k, {lane_, gate}).unroll(gate);

    // The layouts let a thread read 16 bytes at a time. The padding avoids bank conflicts.
    if (shape_.rows_per_thread > floats_per_load) {
      left.reorder_storage(row, k).bound_storage(row, rows() + floats_per_load);
    } else {
      left.bound_storage(k, shape_.depth + floats_per_load);
    }
    if (adjacent_columns_ * stages_.gates <= floats_per_load) right.reorder_storage(gate, column);
  }

  TiledStages stages_;
  TiledSums tiled_;
  TileShape shape_;
  ThreadGrid threads_;
  int adjacent_columns_;
  Var lane_{"lane"}, x_{"x"}, across_{"across"};
};

}  // namespace

void schedule_gpu(GemmGpuStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any_on_gpu);
  // The knob applies to the two 64 x 64 tiles. With vector loads, a tile needs two rows for each thread, or
  // some threads would have nothing to load.
  TileShape& shape = stages.tiled.shape;
  if (shape.rows_per_thread == 4) {
    shape.rows_per_thread = std::max(scheduler.knobs["rows_per_thread"], shape.lanes > 1 ? 2 : 1);
  }
  TiledSchedule(stages).apply(stages.out, stages.tiled.row, {stages.tiled.batch}, scheduler);
}

void schedule_gpu(RnnStepGpuStages stages, Scheduler& scheduler) {
  // Halide cannot know that each row is stored by one thread.
  TiledSchedule(stages).apply(stages.out.update().allow_race_conditions(), stages.rank, {}, scheduler);
}

void schedule_gpu(FinalStateStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any_on_gpu);
  thread_per_point(stages.out.update().allow_race_conditions().reorder(stages.unit, stages.rank),
                   {stages.unit, stages.rank}, scheduler);
}

}  // namespace raglan::schedules
