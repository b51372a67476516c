#include "generators/compiler/passes/prefetch.h"
#include "schedules/common/tails.h"
#include "schedules/softmax/knobs.h"
#include "schedules/softmax/stages.h"

namespace raglan::schedules {

using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

namespace {

constexpr int narrowest = 8;

/// Reduces one segment at a time, in registers.
void reduce_at(const Halide::LoopLevel& level, AcrossLanes& stages, const Var& lane) {
  stages.lanes.compute_at(level).vectorize(lane).update().vectorize(lane);
  for (Halide::Func& halving : stages.halvings) halving.compute_at(level).vectorize(lane);
}

}  // namespace

void schedule_cpu(SoftmaxTotalsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::softmax_rows);
  const Var column = stages.column;
  const Var tile("tile");
  const int lanes = scheduler.lanes(stages.sum.type());
  const auto in_tiles_of = [&](int columns, Stage stage) {
    stage.split(column, tile, column, columns, TailStrategy::ShiftInwards)
        .vectorize(column)
        .never_partition(tile);
  };
  if (stages.tuned) {
    for (const int columns : {std::max(scheduler.knobs["vectors_per_step"] * lanes, 32), 16}) {
      in_tiles_of(columns, stages.out.specialize(stages.width >= columns));
    }
  }
  in_tiles_of(narrowest, stages.out);
  for (auto [total, step] : {std::pair{stages.row_max, stages.max_step}, {stages.sum, stages.sum_step}}) {
    total.compute_at(stages.out, tile).store_in(MemoryType::Stack).vectorize(column);
    total.update().reorder(column, step).vectorize(column);
  }
  gen::prefetch_ahead(scheduler.pipeline, stages.x.name(), stages.sum_step,
                      scheduler.knobs["prefetch_bytes"]);
}

void schedule_cpu(SoftmaxWeightsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::softmax_rows);
  const Var window("window");
  Stage update = stages.out.update().reorder(stages.column, stages.step, stages.segment);
  if (stages.tuned) {
    // With one window to a row, the totals stay in registers.
    for (const int columns : {narrowest, 16}) {
      update.specialize(stages.width == columns).vectorize(stages.column, columns);
    }
  }
  in_overlapping_windows(update, stages.column, window, stages.tuned ? 16 : narrowest)
      .never_partition(window);
}

// Each stage is computed for a group of segments before the next stage, so that their long dependency chains
// overlap.
void schedule_cpu(SoftmaxPackedTotalsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::softmax_packed);
  const Var segment = stages.segment;
  const Var group("group");
  const int size = scheduler.knobs["segments_per_group"];
  stages.out.never_partition_all()
      .bound(stages.column, 0, stages.width)
      .split(segment, group, segment, size, TailStrategy::GuardWithIf);
  if (stages.width > 1) stages.out.vectorize(stages.column);
  for (AcrossLanes& step : std::array{stages.row_max, stages.sum}) {
    // Without the hoist, this stage reuses the stack slot of an earlier stage, which then cannot stay in
    // registers.
    step.total.compute_at(stages.out, group)
        .bound_storage(segment, size)
        .hoist_storage_root()
        .store_in(MemoryType::Stack);
    if (stages.width > 1) step.total.vectorize(stages.column);
    reduce_at({step.total, segment}, step, stages.lane);
  }
  gen::prefetch_ahead(scheduler.pipeline, stages.x.name(), stages.sum.window,
                      scheduler.knobs["prefetch_bytes"]);
}

void schedule_cpu(SoftmaxPackedWeightsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::softmax_packed);
  // Halide cannot prove that the lanes of one window store to different places.
  stages.out.update().never_partition_all().allow_race_conditions().vectorize(stages.lane);
}

void schedule_cpu(SoftmaxBlockTotalsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::softmax_packed);
  reduce_at({stages.out, stages.segment}, stages.reduction, stages.lane);
}

void schedule_cpu(SoftmaxExponentialsStages stages, Scheduler& scheduler) {
  schedule_cpu(stages.exponentials, scheduler);
  reduce_at({stages.sums.out, stages.sums.segment}, stages.sums.reduction, stages.sums.lane);
  gen::prefetch_ahead(scheduler.pipeline, stages.x.name(), stages.window, scheduler.knobs["prefetch_bytes"]);
}

void schedule_cpu(SoftmaxRescaleStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::softmax_packed);
  stages.out.update().vectorize(stages.element, 2 * scheduler.lanes(stages.out.type()));
}

// A segment's windows are written right after they are reduced. The two loops have the same length, so the
// CPU predicts the end of the second.
void schedule_cpu(ShortSoftmaxStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::softmax_packed);
  for (WindowPass& pass : std::array{stages.gaps, stages.weights}) {
    pass.out.update().never_partition_all().allow_race_conditions().vectorize(pass.lane);
    const Halide::LoopLevel each_segment(pass.out, pass.segment);
    const Var column = pass.constants.args()[0];
    pass.constants.compute_at(each_segment).bound(column, 0, stages.width);
    if (stages.width > 1) pass.constants.vectorize(column);
    reduce_at(each_segment, pass.reduction, stages.lane);
  }
  stages.exponentials.vectorize(stages.exponentials.args()[0], stages.window, TailStrategy::RoundUp);
}

}  // namespace raglan::schedules
