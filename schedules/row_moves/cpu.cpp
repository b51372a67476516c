#include "schedules/ladder.h"
#include "schedules/prefetch.h"
#include "schedules/row_moves/spaces.h"
#include "schedules/row_moves/stages.h"

namespace raglan::schedules {

using Halide::TailStrategy;

void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_gather);
  const int widest = scheduler.lanes(stages.out.type()) * scheduler.knobs["vectors_per_step"];
  vectorize_by_ladder(stages.out, stages.column, stages.width, widest)
      .unroll(stages.row, scheduler.knobs["rows_per_step"], TailStrategy::GuardWithIf);
  const int ahead = scheduler.knobs["prefetch_bytes"] / stages.out.type().bytes();
  prefetch_for_later(scheduler, stages.x.name(), stages.row,
                     ahead > 0 ? ahead / max(stages.width, 16) + 1 : 0);
}

void schedule_cpu(MoveStepsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_steps);
  const int widest = scheduler.lanes(stages.out.type()) * scheduler.knobs["vectors_per_step"];
  vectorize_by_ladder(stages.out.update().reorder(stages.column, stages.sequence, stages.step), stages.column,
                      stages.width, widest);
  // Each step jumps to another place on both sides, which the CPU's own prefetcher cannot foresee.
  for (const std::string& buffer : {stages.x.name(), stages.out.name()}) {
    prefetch_for_later(scheduler, buffer, stages.step, scheduler.knobs["prefetch_steps"]);
  }
}

void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_runs);
  for (int i = 0; i < std::ssize(stages.lanes); ++i) {
    // Halide cannot prove that the lanes of one window store to different places.
    stages.out.update(i).never_partition_all().allow_race_conditions().vectorize(stages.lanes[i]);
  }
}

}  // namespace raglan::schedules
