#include "schedules/attention/knobs.h"
#include "schedules/attention/stages.h"
#include "schedules/common/tails.h"

namespace raglan::schedules {
namespace {

using Halide::Func;
using Halide::MemoryType;
using Halide::Stage;

/// A panel's scores and weights stay in L1. The dot products for a few keys stay in registers, and each
/// element of a key is broadcast.
void schedule_weights(AttentionStages& stages, int lanes, int keys) {
  const auto across_lanes = [&](Stage stage) {
    stage.vectorize(stages.lane, lanes).unroll(stages.lane).never_partition_all();
  };
  for (Func stage : {stages.scores, stages.row_max, stages.weights, stages.sum, stages.factor}) {
    stage.compute_at(stages.out, stages.each.z)
        .store_in(MemoryType::Stack)
        .bound(stages.lane, 0, stages.panel_lanes);
    across_lanes(stage);
    if (stage.has_update_definition()) {
      across_lanes(stage.update().reorder(stages.lane, stage.rvars()[0], stage.rvars()[1]));
    }
  }
  for (Func stage : {stages.scores, stages.weights}) stage.bound(stages.key, 0, stages.max_keys);
  stages.weights.update().unroll(stages.weights.rvars()[0], 4);

  const Halide::RVar key = stages.scores.rvars()[0];
  const Halide::RVar tile("tile");
  stages.scores.update().split(key, tile, key, keys).unroll(key);
  stages.dots.compute_at(stages.scores, tile).store_in(MemoryType::Stack).bound_extent(stages.key, keys);
  across_lanes(stages.dots.unroll(stages.key));
  across_lanes(
      stages.dots.update().reorder(stages.lane, stages.key, stages.dots.rvars()[0]).unroll(stages.key));
}

/// For a group of queries, a band of output columns stays in registers. The last band overlaps the one
/// before.
void schedule_values(AttentionStages& stages, int lanes, int widest) {
  const auto [column, in_group] = std::pair(stages.column, stages.in_group);
  const Halide::Var band("band");
  const Halide::Expr width = stages.out.output_buffers()[0].width();
  Func values = stages.values;
  values.compute_at(stages.out, band).store_in(MemoryType::Stack).bound(in_group, 0, stages.group_size);
  const int updates = values.num_update_definitions();
  for (int update = 0; update < updates; ++update) {
    values.update(update).reorder(column, in_group, values.rvars(update)[0]);
  }
  values.update(updates - 1).unroll(values.rvars(updates - 1)[0]);
  for (int columns = widest; columns >= 1; columns = columns == 8 ? 1 : columns / 2) {
    const auto version = [&](Stage stage) {
      return columns > 1 ? stage.specialize(width >= columns) : stage;
    };
    Stage storing = version(stages.out.update());
    split_with_overlap(storing, column, band, columns)
        .reorder(column, stages.each.x, band, stages.each.y, stages.each.z, stages.head)
        .unroll(stages.each.x);
    std::vector<Stage> all{storing, version(values).unroll(in_group)};
    for (int update = 0; update < updates; ++update) {
      all.push_back(version(values.update(update)).unroll(in_group));
    }
    for (Stage stage : all) {
      if (columns > 1) stage.vectorize(column, std::min(lanes, columns)).unroll(column);
      stage.never_partition_all();
    }
  }
}

}  // namespace

void schedule_cpu(AttentionStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::attention_any);
  const int lanes = scheduler.lanes(Halide::Float(32));
  const int accumulators = scheduler.registers() / 2;
  scheduler.knobs.limit("keys_per_tile", accumulators * lanes / stages.panel_lanes);
  scheduler.knobs.limit("vectors_per_step", accumulators / stages.group_size);
  schedule_weights(stages, lanes, scheduler.knobs["keys_per_tile"]);
  schedule_values(stages, lanes, lanes * scheduler.knobs["vectors_per_step"]);
}

}  // namespace raglan::schedules
