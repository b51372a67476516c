#include "schedules/segment_reduce/stages.h"

namespace raglan::schedules {

using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

constexpr Knob accumulators{"accumulators", 8, 1, 16};
constexpr Knob segments_per_group{"segments_per_group", 32, 16, 256};

// Columns go across lanes, so the vector width cannot change the bits. A tile of columns stays in registers
// down the whole segment. Each row takes the widest tile that fits, and its last tile overlaps the one before.
void schedule_cpu(ReduceRowsStages stages, const Halide::Target& target, Knobs& knobs) {
  knobs.set_task_bytes(256 << 10);
  const Var column = stages.column;
  const Var tile("tile");
  const Var lane("lane");
  const int lanes = target.natural_vector_size(stages.total.types()[0]);
  const int widest = lanes * std::max(1, knobs[accumulators] / stages.total.outputs());

  // Halide's selects are slow on vectors wider than a register, so wide tiles are unrolled.
  const auto in_registers = [&](Stage stage) {
    stage.specialize(stages.width >= lanes).split(column, column, lane, lanes, TailStrategy::RoundUp)
        .vectorize(lane).unroll(column);
    stage.vectorize(column);
  };
  stages.total.compute_at(stages.out, tile).store_in(MemoryType::Register);
  in_registers(stages.total);
  in_registers(stages.total.update().reorder(column, stages.row));

  for (int columns = widest; columns >= 2; columns /= 2) {
    if (!stages.tuned && columns > lanes && columns != widest / 2) continue;
    stages.out.specialize(stages.width >= columns)
        .split(column, tile, column, columns, TailStrategy::ShiftInwards)
        .vectorize(column, std::min(lanes, columns))
        .unroll(column);
  }
  stages.out.specialize_fail("rows of one element have a kernel of their own");
}

// Most segments of skewed data fit one window, so they take no branch. Totals gather in groups, which are
// then divided and stored a vector at a time.
void schedule_cpu(ReduceColumnStages stages, const Halide::Target& target, Knobs& knobs) {
  knobs.set_task_bytes(128 << 10);
  const Var segment = stages.segment;
  const Var group("group");
  const int size = knobs[segments_per_group];
  stages.out.bound(stages.column, 0, 1).split(segment, group, segment, size, TailStrategy::GuardWithIf);
  stages.out.vectorize(segment, target.natural_vector_size(stages.total.types()[0]), TailStrategy::GuardWithIf);

  stages.total.compute_at(stages.out, group).bound_storage(segment, size).store_in(MemoryType::Stack);
  stages.total.specialize(stages.has_slack);
  stages.lanes.compute_at(stages.total, segment).vectorize(stages.lane).update().vectorize(stages.lane);
  for (Halide::Func& halving : stages.halvings) halving.compute_at(stages.total, segment).vectorize(stages.lane);
}

// This sees one row for each block of the input, so it is never the bottleneck.
void schedule_cpu(FoldBlocksStages stages, const Halide::Target& target, Knobs& knobs) {
  knobs.set_task_bytes(64 << 10);
  const Var column = stages.column;
  const Var tile("tile");
  const int lanes = target.natural_vector_size<float>();
  stages.out.update()
      .split(column, tile, column, lanes, TailStrategy::GuardWithIf)
      .reorder(column, tile, stages.sequence)
      .vectorize(column);
  stages.total.compute_at(stages.out, tile).bound_storage(column, lanes).store_in(MemoryType::Stack);
  stages.total.update().reorder(column, stages.block).vectorize(column, lanes, TailStrategy::GuardWithIf);
}

}  // namespace raglan::schedules
