#include "schedules/segment_reduce/stages.h"

#include <bit>

#include "schedules/prefetch.h"

namespace raglan::schedules {

using Halide::cast;
using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

constexpr Knob accumulators{"accumulators", 8, 1, 16};
constexpr Knob segments_per_group{"segments_per_group", 32, 16, 256};
constexpr Knob prefetch_rows{"prefetch_rows", 8, 1, 64};
constexpr Knob prefetch_bytes{"prefetch_bytes", 2048, 64, 16384};

// Columns go across lanes, so the vector width cannot change the bits. A tile of columns stays in registers
// down the whole segment. Each row takes the widest tile that fits, and its last tile overlaps the one before.
void schedule_cpu(ReduceWideStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(256 << 10);
  const Var column = stages.column;
  const Var tile("tile");
  const int lanes = scheduler.lanes(stages.total.types()[0]);
  const unsigned registers = std::max(1, scheduler.knobs[accumulators] / stages.total.outputs());
  const int widest = std::max(lanes * static_cast<int>(std::bit_floor(registers)), stages.narrow_columns);

  // Halide's selects are slow on vectors wider than a register, so tiles are unrolled.
  stages.total.compute_at(stages.out, tile).store_in(MemoryType::Register).vectorize(column, lanes).unroll(column);
  stages.total.update().reorder(column, stages.step).vectorize(column, lanes).unroll(column);
  for (int columns = widest; columns >= stages.narrow_columns; columns /= 2) {
    stages.out.specialize(stages.width >= columns)
        .split(column, tile, column, columns, TailStrategy::ShiftInwards)
        .never_partition(tile)
        .vectorize(column, lanes)
        .unroll(column);
  }
  stages.out.specialize_fail("narrow rows have another kernel");
  prefetch_ahead(scheduler, stages.x.name(),
                 max(scheduler.knobs[prefetch_rows] * cast<std::int64_t>(stages.x.dim(1).stride()), scheduler.knobs[prefetch_bytes] / stages.x.type().bytes()));
}

// A row is read as the next whole number of vectors, whose spare lanes are never stored.
void schedule_cpu(ReduceNarrowStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(256 << 10);
  const Var column = stages.column;
  const Var part("part");
  const int lanes = scheduler.lanes(stages.total.types()[0]);
  const int half = stages.narrow_columns / 2;

  stages.total.compute_at(stages.out, stages.segment).bound_storage(column, stages.narrow_columns).store_in(MemoryType::Stack);
  for (Stage stage : {Stage(stages.total), stages.total.update().reorder(column, stages.step)}) {
    const auto round_up_to = [&](Stage version, int columns) {
      version.split(column, part, column, columns, TailStrategy::RoundUp).vectorize(column, std::min(lanes, columns)).unroll(column);
    };
    round_up_to(stage.specialize(stages.width > half), stages.narrow_columns);
    round_up_to(stage, half);
  }
  stages.out.never_partition_all();
  stages.out.specialize(stages.width > half).vectorize(column, half);
  stages.out.specialize(stages.width >= half / 2).vectorize(column, half / 2);
  stages.out.vectorize(column, 2);
  prefetch_ahead(scheduler, stages.x.name(), scheduler.knobs[prefetch_bytes] / stages.x.type().bytes());
}

// Most segments of skewed data fit one window, so they take no branch. Totals gather in groups, which are
// then divided and stored a vector at a time.
void schedule_cpu(ReduceColumnStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(128 << 10);
  const Var segment = stages.segment;
  const Var group("group");
  const int size = scheduler.knobs[segments_per_group];
  stages.out.bound(stages.column, 0, 1).split(segment, group, segment, size, TailStrategy::GuardWithIf);
  stages.out.vectorize(segment, scheduler.lanes(stages.total.types()[0]), TailStrategy::GuardWithIf);

  stages.total.compute_at(stages.out, group).bound_storage(segment, size).store_in(MemoryType::Stack);
  stages.lanes.compute_at(stages.total, segment).vectorize(stages.lane).update().vectorize(stages.lane);
  for (Halide::Func& halving : stages.halvings) halving.compute_at(stages.total, segment).vectorize(stages.lane);
}

// This sees one row for each block of the input, so it is never the bottleneck.
void schedule_cpu(FoldBlocksStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(64 << 10);
  const Var column = stages.column;
  const Var tile("tile");
  const int lanes = scheduler.lanes(Halide::Float(32));
  stages.out.update()
      .split(column, tile, column, lanes, TailStrategy::GuardWithIf)
      .reorder(column, tile, stages.sequence)
      .vectorize(column);
  stages.total.compute_at(stages.out, tile).bound_storage(column, lanes).store_in(MemoryType::Stack);
  stages.total.update().reorder(column, stages.block).vectorize(column, lanes, TailStrategy::GuardWithIf);
}

}  // namespace raglan::schedules
