#include "schedules/attention/gpu_stages.h"
#include "schedules/common/thread_grid.h"

namespace raglan::schedules {
namespace {

using Halide::Func;
using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

/// A thread has four queries. It computes their scores for the four keys of its lane, and later their results
/// for the four columns of its lane. Both are small GEMMs that read 16 bytes at a time from shared memory.
class TileSchedule {
 public:
  TileSchedule(const AttentionTiles& tiles, Scheduler& scheduler)
      : tiles_(tiles), threads_(tiles.lanes, tiles.queries / queries_per_thread) {
    store_results(scheduler);
    by_lane(per_block(tiles_.total, MemoryType::Register).bound(tiles_.lane, 0, tiles_.lanes));
    by_lane(tiles_.total.update(), {tiles_.tile});
    for (TileDots& dots : tiles_.dots) multiply(dots);
  }

  [[nodiscard]] Func per_block(Func stage, MemoryType memory = MemoryType::GPUShared) const {
    return stage.compute_at(tiles_.out, tiles_.band)
        .store_in(memory)
        .bound(tiles_.query, 0, tiles_.queries)
        .bound_extent(tiles_.band, 1);
  }
  [[nodiscard]] Func per_tile(Func stage, MemoryType memory = MemoryType::GPUShared) const {
    return stage.compute_at(tiles_.total, tiles_.tile)
        .store_in(memory)
        .bound(tiles_.query, 0, tiles_.queries);
  }

  void by_query(const Stage& stage) const { threads_.round_robin(stage, tiles_.query); }

  void by_lane(Stage stage, const Loops& outer = {}) const {
    ThreadGrid::assign_rows(stage, tiles_.lane, tiles_.query, queries_per_thread, {tiles_.query}, outer);
    stage.unroll(tiles_.query);
  }

  void by_key(Stage stage, const Loops& summed = {}, const Loops& outer = {}) const {
    Loops inner{tiles_.key, tiles_.query};
    inner.insert(inner.end(), summed.begin(), summed.end());
    stage.split(tiles_.key, tiles_.key, x_, tiles_.lanes);
    ThreadGrid::assign_rows(stage, x_, tiles_.query, queries_per_thread, inner, outer);
    stage.unroll(tiles_.key).unroll(tiles_.query);
  }

  /// Keeps a number for each key and query of a tile in shared memory.
  void keep_tile_in_shared(const Func& stage) const {
    by_key(
        per_tile(stage).bound(tiles_.key, 0, tiles_.keys).bound_storage(tiles_.key, tiles_.keys + padding));
  }

  void add_up(WeightedSum sum) const {
    keep_tile_in_shared(sum.weights);
    sum.values.compute_at(tiles_.total, tiles_.tile).bound(tiles_.key, 0, tiles_.keys);
    copy_to_shared(sum.values, tiles_.column, tiles_.key);

    sum.partial.compute_at(tiles_.total, ThreadGrid::innermost())
        .store_in(MemoryType::Register)
        .unroll(tiles_.part)
        .unroll(tiles_.query);
    for (const int update : {0, 1}) {
      const std::vector<Halide::RVar> keys = sum.partial.rvars(update);
      Loops order{tiles_.part, tiles_.query};
      order.insert(order.end(), keys.begin(), keys.end());
      sum.partial.update(update)
          .reorder(order)
          .unroll(tiles_.part)
          .unroll(tiles_.query)
          .never_partition_all();
    }
    sum.partial.update(0).unroll(sum.partial.rvars(0)[1]);
  }

 private:
  static constexpr int queries_per_thread = 4;
  /// Each row in shared memory is padded by one 16-byte load, which avoids bank conflicts.
  static constexpr int padding = 4;

  void store_results(Scheduler& scheduler) {
    Stage storing = tiles_.out.update().allow_race_conditions();
    const bool is_aligned = tiles_.vector > 1;
    storing
        .split(tiles_.column, x_, element_, tiles_.keys / tiles_.lanes,
               is_aligned ? TailStrategy::RoundUp : TailStrategy::GuardWithIf)
        .split(x_, tiles_.band, x_, tiles_.lanes, TailStrategy::GuardWithIf);
    is_aligned ? storing.vectorize(element_) : storing.unroll(element_);
    const Loops blocks{tiles_.band, tiles_.head, tiles_.each.y};
    ThreadGrid::assign_rows(storing, x_, tiles_.each.x, queries_per_thread, {element_, tiles_.each.x},
                            blocks);
    block_per_point(storing, blocks, threads_.extents(), scheduler);
  }

  void multiply(TileDots& dots) const {
    by_key(per_tile(dots.dots, MemoryType::Register));
    by_key(dots.dots.update(), {dots.chunk.x}, {dots.chunk.y});
    for (auto [copy, row] : {std::pair(dots.query_features, tiles_.query), {dots.key_features, tiles_.key}}) {
      copy.compute_at(dots.dots, dots.chunk.y).bound_storage(tiles_.feature, tiles_.chunk_features + padding);
      copy_to_shared(copy, tiles_.feature, row);
    }
  }

  void copy_to_shared(Func copy, const Var& dense, const Var& row) const {
    copy.store_in(MemoryType::GPUShared)
        .split(dense, dense, element_, tiles_.vector, TailStrategy::RoundUp)
        .vectorize(element_)
        .fuse(dense, row, row);
    threads_.round_robin(copy, row, {element_});
  }

  AttentionTiles tiles_;
  ThreadGrid threads_;
  Var x_{"x"}, element_{"element"};
};

}  // namespace

void schedule_gpu(AttentionGpuStages stages, Scheduler& scheduler) {
  const TileSchedule schedule(stages.tiles, scheduler);
  TileSoftmax& softmax = stages.softmax;
  schedule.keep_tile_in_shared(softmax.scores);
  softmax.scores.specialize(stages.tiles.has_bias);
  schedule.by_query(schedule.per_tile(softmax.row_max.in()));
  softmax.row_max.compute_at(softmax.row_max.in(), ThreadGrid::innermost()).store_in(MemoryType::Register);
  schedule.add_up(softmax.sum);
  schedule.by_lane(schedule.per_block(softmax.lane_sums));
  schedule.by_query(schedule.per_block(softmax.divisor));
}

void schedule_gpu(AttentionStatisticsStages stages, Scheduler& scheduler) {
  const Func of_all_lanes = stages.tiles.total.in(stages.tiles.out);
  const TileSchedule schedule(stages.tiles, scheduler);
  schedule.by_key(schedule.per_tile(stages.terms, MemoryType::Register));
  stages.terms.specialize(stages.tiles.has_bias);
  schedule.by_lane(schedule.per_block(of_all_lanes));
}

void schedule_gpu(AttentionGradientStages stages, Scheduler& scheduler) {
  TileSchedule(stages.tiles, scheduler).add_up(stages.sum);
  stages.sum.weights.specialize(stages.tiles.has_bias);
  stages.sum.weights.specialize(stages.is_transposed);
}

}  // namespace raglan::schedules
