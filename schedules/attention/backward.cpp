#include "schedules/attention/knobs.h"
#include "schedules/attention/stages.h"
#include "schedules/common/grid.h"

namespace raglan::schedules {

using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

// A tile of two vectors by six rows stays in registers. Going down a band of columns keeps that band of the
// right operand in L1.
void schedule_cpu(TileProductStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::attention_any);
  constexpr int tile_rows = 6;
  const Var band("band");
  const Var tile("tile");
  const int lanes = scheduler.lanes(Halide::Float(32));
  const auto in_bands_of = [&](int columns, Stage store, const Stage& first, Stage next) {
    store.split(stages.column, band, stages.column, columns, TailStrategy::RoundUp)
        .split(stages.row, tile, stages.row, tile_rows, TailStrategy::GuardWithIf)
        .reorder(stages.column, stages.row, tile, band)
        .never_partition_all();
    next.reorder(stages.column, stages.row, stages.sums.rvars()[0]);
    for (Stage stage : {store, first, next}) {
      stage.vectorize(stages.column, lanes).unroll(stages.column).unroll(stages.row);
    }
  };
  stages.sums.compute_at(stages.out, tile).bound_extent(stages.row, tile_rows).store_in(MemoryType::Stack);
  if (2 * lanes > stages.granule) {
    const Halide::Expr divides = stages.out.output_buffer().width() % (2 * lanes) == 0;
    in_bands_of(2 * lanes, stages.out.specialize(divides), stages.sums.specialize(divides),
                stages.sums.update().specialize(divides));
  }
  in_bands_of(std::min(2 * lanes, stages.granule), stages.out, stages.sums, stages.sums.update());
}

void schedule_cpu(OverKeysStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::attention_any);
  const Var band("band");
  const int lanes = scheduler.lanes(Halide::Float(32));
  stages.out.split(stages.query, band, stages.query, stages.granule, TailStrategy::RoundUp)
      .reorder(stages.query, stages.key, band);
  stages.totals.compute_at(stages.out, band).store_in(MemoryType::Stack);
  stages.totals.update().reorder(stages.query, stages.totals.rvars()[0]);
  for (Stage stage : {Stage(stages.out), Stage(stages.totals), stages.totals.update()}) {
    stage.vectorize(stages.query, lanes).unroll(stages.query).never_partition_all();
  }
}

void schedule_cpu(BiasGradientStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::attention_any);
  stages.sums.compute_at(stages.out, stages.column);
}

// A warp reads neighbouring columns of the right operand, and one broadcast element of the left.
void schedule_gpu(TileProductStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::attention_any_on_gpu);
  thread_per_point(stages.out, {stages.column, stages.row, stages.head}, scheduler);
  stages.sums.compute_at(stages.out, stages.column);
}

// A thread takes all the keys of one query, so a warp's loads are coalesced.
void schedule_gpu(OverKeysStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::attention_any_on_gpu);
  thread_per_point(stages.out.reorder(stages.key, stages.query), {stages.query, stages.head}, scheduler);
  stages.totals.compute_at(stages.out, stages.query);
}

void schedule_gpu(BiasGradientStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::attention_any_on_gpu);
  thread_per_point(stages.out, {stages.column, stages.head}, scheduler);
  stages.sums.compute_at(stages.out, stages.column);
}

}  // namespace raglan::schedules
