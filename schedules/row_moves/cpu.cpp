#include "generators/compiler/passes/prefetch.h"
#include "schedules/common/tails.h"
#include "schedules/row_moves/knobs.h"
#include "schedules/row_moves/stages.h"

namespace raglan::schedules {

using Halide::TailStrategy;

namespace {

Halide::Stage in_vectors(const Halide::Stage& stage, const Halide::Func& out, const Halide::Var& column,
                         const Scheduler& scheduler) {
  return vectorize_with_overlapping_tail(stage, column, out.output_buffer().width(),
                                         scheduler.lanes(out.type()) * scheduler.knobs["vectors_per_step"]);
}

}  // namespace

void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_gather);
  in_vectors(stages.out, stages.out, stages.column, scheduler)
      .unroll(stages.row, scheduler.knobs["rows_per_step"], TailStrategy::GuardWithIf);
  const int ahead = scheduler.knobs["prefetch_bytes"] / stages.out.type().bytes();
  gen::prefetch_for_later(scheduler.pipeline, stages.x.name(), stages.row,
                          ahead > 0 ? ahead / max(stages.width, 16) + 1 : 0);
}

void schedule_cpu(MoveStepsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_steps);
  in_vectors(stages.out.update().reorder(stages.column, stages.sequence, stages.step), stages.out,
             stages.column, scheduler);
  // Each step jumps to another place in both the input and the output, which the hardware prefetcher cannot
  // predict.
  for (const std::string& buffer : {stages.x.name(), stages.out.name()}) {
    gen::prefetch_for_later(scheduler.pipeline, buffer, stages.step, scheduler.knobs["prefetch_steps"]);
  }
}

void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_runs);
  for (int i = 0; i < std::ssize(stages.lanes); ++i) {
    // Halide cannot prove that the lanes of one window store to different places.
    stages.out.update(i).never_partition_all().allow_race_conditions().vectorize(stages.lanes[i]);
  }
  // A store must first read its cache line, and the hardware prefetcher is late with those.
  gen::prefetch_ahead(scheduler.pipeline, stages.out.name(), stages.wide_window,
                      scheduler.knobs["prefetch_bytes"]);
  gen::prefetch_for_later(scheduler.pipeline, stages.x.name(), stages.wide_run,
                          scheduler.knobs["prefetch_runs"]);
}

void schedule_cpu(ScatterRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_gather);
  in_vectors(stages.out.update().reorder(stages.column, stages.row), stages.out, stages.column, scheduler);
}

void schedule_cpu(SequenceMapStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_sequences);
  in_vectors(stages.out.update().reorder(stages.column, stages.row, stages.sequence), stages.out,
             stages.column, scheduler);
}

void schedule_cpu(SequenceMapColumnStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_sequences);
  stages.out.update().never_partition_all().allow_race_conditions().vectorize(stages.lane);
}

void schedule_cpu(ComputedRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_sequences);
  in_vectors(stages.out, stages.out, stages.column, scheduler);
}

// Rows of one element are vectorized across the rows, with the values of their sequences gathered.
void schedule_cpu(SpreadStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_sequences);
  const int lanes = scheduler.lanes(stages.out.type());
  vectorize_with_overlapping_tail(stages.out, stages.column, stages.out.output_buffer().width(), lanes)
      .vectorize(stages.row, lanes, TailStrategy::GuardWithIf);
}

// These kernels load through indices, and a vector gather is no faster than scalar loads.
void schedule_cpu(RaggedRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_positions);
  stages.out.update().never_partition_all();
}

}  // namespace raglan::schedules
