#include "schedules/attention/stages.h"
#include "schedules/common/grid.h"

namespace raglan::schedules {

using Halide::Func;
using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

// The threads of a warp take different keys, and later different columns, and each thread has four queries.
// So a query's features and weights are broadcast, and a warp reads one row of values at a time.
void schedule_gpu(AttentionGpuStages stages, Scheduler& scheduler) {
  constexpr int warp = 32;
  constexpr int queries_per_thread = 4;
  const auto [key, column, query] = std::tuple(stages.key, stages.column, stages.query);
  const Var x("x");
  const Var y("y");
  const Var band("band");
  const Halide::RVar storing_y("y");

  Stage storing = stages.out.update().allow_race_conditions();
  storing.split(column, band, column, 2 * warp, TailStrategy::GuardWithIf)
      .split(column, column, x, warp, TailStrategy::GuardWithIf)
      .split(stages.each.x, storing_y, stages.each.x, queries_per_thread)
      .reorder(column, stages.each.x, x, storing_y, band, stages.head, stages.each.y)
      .gpu_threads(x, storing_y)
      .never_partition_all();
  block_per_point(storing, {band, stages.head, stages.each.y}, {warp, stages.queries / queries_per_thread, 1},
                  scheduler);

  const auto among_threads = [&](Stage stage, const Var& across, const Loops& outer = {}) {
    Loops order{across, query, stages.block, stages.head, x, y};
    order.insert(order.end(), outer.begin(), outer.end());
    stage.split(across, x, across, 2, TailStrategy::RoundUp)
        .split(query, y, query, queries_per_thread, TailStrategy::RoundUp)
        .reorder(order)
        .unroll(across)
        .unroll(query)
        .gpu_threads(x, y)
        .never_partition_all();
  };
  const auto shared = [&](Func stage) {
    return stage.store_in(MemoryType::GPUShared).bound(query, 0, stages.queries);
  };
  shared(stages.total).compute_at(stages.out, band).bound_extent(column, 2 * warp);
  among_threads(stages.total, column);
  among_threads(stages.total.update(), column, {stages.tile});
  for (const Func& stage : {stages.dots, stages.weights}) {
    among_threads(shared(stage).compute_at(stages.total, stages.tile), key);
  }
  among_threads(stages.dots.update(), key, {stages.chunk});

  // A warp's threads take different keys, whose rows are far apart in global memory. So the threads first
  // copy a chunk of features to shared memory, with coalesced loads.
  for (auto [copy, row] : {std::pair(stages.query_features, query), {stages.key_features, key}}) {
    const Var in_warp("in_warp");
    copy.compute_at(stages.dots, stages.chunk)
        .store_in(MemoryType::GPUShared)
        .split(row, row, in_warp, warp / stages.features, TailStrategy::RoundUp)
        .split(row, row, y, stages.queries / queries_per_thread, TailStrategy::RoundUp)
        .fuse(stages.feature, in_warp, x)
        .reorder(row, stages.block, stages.head, x, y)
        .unroll(row)
        .gpu_threads(x, y)
        .never_partition_all();
  }
  stages.key_features.align_storage(stages.feature, stages.features + 1);

  const Func row_max = stages.row_max.in();
  shared(row_max).compute_at(stages.total, stages.tile).gpu_threads(query);
  stages.row_max.compute_at(row_max, query);
  // The padding avoids bank conflicts when the row maxima are computed.
  stages.dots.align_storage(key, stages.keys + 1);

  for (auto [partial, reader, across] :
       {std::tuple(stages.chunk_dots, stages.dots, key), {stages.partial, stages.total, column}}) {
    partial.compute_at(reader, x).store_in(MemoryType::Register).unroll(across).unroll(query);
    partial.update()
        .reorder(across, query, partial.rvars()[0])
        .unroll(across)
        .unroll(query)
        .never_partition_all();
  }
  stages.chunk_dots.update().unroll(stages.chunk_dots.rvars()[0]);
}

}  // namespace raglan::schedules
