#include <algorithm>

#include "generators/compiler/passes/prefetch.h"
#include "schedules/segment_reduce/knobs.h"
#include "schedules/segment_reduce/stages.h"

namespace raglan::schedules {

using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

// Each vector lane takes a column, so the vector width cannot change the bits. Memory is read strictly in
// order, which is faster than any tiling of the columns. The totals stay in registers if they fit, and
// otherwise in L1.
void schedule_cpu(ReduceWideStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::segment_reduce_wide);
  const Var column = stages.column;
  const Var part("part");
  const int granule = stages.granule;
  const int lanes = scheduler.lanes(stages.total.types()[0]);
  const int in_registers =
      lanes * std::min(scheduler.registers() - 2, scheduler.knobs["max_registers"]) / stages.total.outputs();

  // Halide's selects are slow on vectors wider than a register, so parts are unrolled.
  const auto in_parts_of = [&](int columns, Stage stage) {
    return stage.split(column, part, column, columns, TailStrategy::RoundUp)
        .vectorize(column, lanes)
        .unroll(column);
  };
  stages.total.compute_at(stages.out, stages.segment)
      .bound(column, 0, (stages.width + granule - 1) / granule * granule)
      .bound_storage(column, stages.max_columns)
      .store_in(MemoryType::Stack);
  Stage update = stages.total.update().reorder(column, stages.step);
  for (int columns = 3 * granule; stages.tuned && columns <= in_registers; columns += granule) {
    // Rare widths are not worth the code.
    if (columns > 8 * granule && columns % (4 * granule) != 0) continue;
    const Halide::Expr fits = stages.width > columns - granule && stages.width <= columns;
    in_parts_of(columns, Stage(stages.total).specialize(fits));
    in_parts_of(columns, update.specialize(fits)).reorder(stages.step, part);
  }
  in_parts_of(granule, stages.total);
  in_parts_of(granule, update);
  stages.out.vectorize(column, lanes, TailStrategy::ShiftInwards).never_partition_all();

  // If a row is wider than one panel, the next read is the same panel of the next row, so the prefetch is one
  // row ahead.
  const Halide::Expr row = Halide::cast<std::int64_t>(stages.x.dim(1).stride());
  const int ahead = scheduler.knobs["prefetch_bytes"];
  gen::prefetch_ahead(
      scheduler.pipeline, stages.x.name(), stages.segment,
      ahead == 0 ? 0 : select(row > stages.max_columns, row * stages.x.type().bytes(), ahead));
}

// A row is read as a whole number of vectors, rounded up. The spare lanes are never stored.
void schedule_cpu(ReduceNarrowStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::segment_reduce_narrow);
  const Var column = stages.column;
  const Var part("part");
  const int lanes = scheduler.lanes(stages.total.types()[0]);
  const int half = stages.granule / 2;
  // On old CPUs, specializing for each width would double the code and gain the least.
  const bool tuned = stages.tuned && !scheduler.is_fallback();

  stages.total.compute_at(stages.out, stages.segment)
      .bound_storage(column, stages.max_columns)
      .store_in(MemoryType::Stack);
  for (Stage stage : {Stage(stages.total), stages.total.update().reorder(column, stages.step)}) {
    const auto round_up_to = [&](Stage version, int columns) {
      version.split(column, part, column, columns, TailStrategy::RoundUp)
          .vectorize(column, std::min(lanes, columns))
          .unroll(column);
    };
    for (int columns = stages.max_columns; tuned && columns > half; columns /= 2) {
      round_up_to(stage.specialize(stages.width > columns / 2), columns);
    }
    round_up_to(stage, tuned ? half : std::min(lanes, half));
  }
  stages.out.never_partition_all();
  for (int columns = stages.max_columns; tuned && columns > half; columns /= 2) {
    // With a constant width, the total goes from its registers straight to the output.
    stages.out.specialize(stages.width == columns).vectorize(column, lanes).unroll(column);
    stages.out.specialize(stages.width > columns / 2).vectorize(column, columns / 2);
  }
  if (stages.tuned) {
    stages.out.specialize(stages.width >= half / 2).vectorize(column, half / 2);
    stages.out.vectorize(column, 2);
  } else {
    stages.out.vectorize(column, half / 2, TailStrategy::Predicate);
  }
  gen::prefetch_ahead(scheduler.pipeline, stages.x.name(), stages.segment, scheduler.knobs["prefetch_bytes"]);
}

// Most segments of skewed data fit in one window, so they take no branch. The windows of a group of segments
// are collected first, so that every vector lane is busy when they are folded, divided and stored.
void schedule_cpu(ReduceColumnStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::segment_reduce_column);
  const Var segment = stages.segment;
  const Var group("group");
  const int size = scheduler.knobs["segments_per_group"];
  const int lanes = scheduler.lanes(Halide::Float(32));
  stages.out.never_partition_all()
      .bound(stages.column, 0, 1)
      .split(segment, group, segment, size, TailStrategy::GuardWithIf);

  const auto for_each_group = [&](Halide::Func& stage) -> Halide::Func& {
    return stage.compute_at(stages.out, group).bound_storage(segment, size).store_in(MemoryType::Stack);
  };
  for_each_group(stages.windows);
  if (!scheduler.is_fallback()) {
    stages.out.vectorize(segment, lanes, TailStrategy::GuardWithIf);
    if (stages.tuned) stages.windows.vectorize(segment, lanes, TailStrategy::GuardWithIf);
  }
  int width = 1 << stages.halvings.size();
  Halide::Func gathered = stages.lanes.in();
  for_each_group(gathered).bound(stages.lane, 0, width).vectorize(stages.lane);
  if (stages.takes_root.defined() && !scheduler.is_fallback()) stages.out.specialize(!stages.takes_root);
  stages.lanes.compute_at(gathered, segment).vectorize(stages.lane).update().vectorize(stages.lane);
  for (Halide::Func& halving : stages.halvings) {
    width /= 2;
    for_each_group(halving).bound(stages.lane, 0, width);
    if (width > 1) halving.vectorize(stages.lane);
    if (width < lanes) halving.vectorize(segment, lanes / width, TailStrategy::RoundUp);
  }
}

// The elements are loaded one at a time, which costs less than folding the lanes of a vector for each line.
void schedule_cpu(ShortLineStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::segment_reduce_column);
  stages.out.vectorize(stages.line, 4, TailStrategy::GuardWithIf);
}

// This kernel reads only one row for each block of the input, so it is never the bottleneck.
void schedule_cpu(FoldBlocksStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::segment_reduce_blocks);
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
