#include "schedules/ladder.h"
#include "schedules/prefetch.h"
#include "schedules/row_moves/stages.h"

namespace raglan::schedules {

using Halide::TailStrategy;

constexpr Knob vectors_per_step{"vectors_per_step", 4, 1, 8};
constexpr Knob rows_per_step{"rows_per_step", 4, 1, 16};
constexpr Knob prefetch_bytes{"prefetch_bytes", 1024, 0, 16384};
constexpr Knob prefetch_steps{"prefetch_steps", 1, 0, 8};
constexpr int usual_task_bytes = 256 << 10;

void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(usual_task_bytes);
  const int widest = scheduler.lanes(stages.out.type()) * scheduler.knobs[vectors_per_step];
  vectorize_by_ladder(stages.out, stages.column, stages.width, widest)
      .unroll(stages.row, scheduler.knobs[rows_per_step], TailStrategy::GuardWithIf);
  prefetch_for_later(scheduler, stages.x.name(), stages.row,
                     scheduler.knobs[prefetch_bytes] / stages.out.type().bytes() / max(stages.width, 16) + 1);
}

void schedule_cpu(MoveStepsStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(usual_task_bytes);
  const int widest = scheduler.lanes(stages.out.type()) * scheduler.knobs[vectors_per_step];
  vectorize_by_ladder(stages.out.update().reorder(stages.column, stages.sequence, stages.step), stages.column,
                      stages.width, widest);
  // Each step jumps to another place on both sides, which the CPU's own prefetcher cannot foresee.
  for (const std::string& buffer : {stages.x.name(), stages.out.name()}) {
    prefetch_for_later(scheduler, buffer, stages.step, scheduler.knobs[prefetch_steps]);
  }
}

void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(usual_task_bytes);
  for (int i = 0; i < std::ssize(stages.lanes); ++i) {
    // Halide cannot prove that the lanes of one window store to different places.
    stages.out.update(i).never_partition_all().allow_race_conditions().vectorize(stages.lanes[i]);
  }
}

}  // namespace raglan::schedules
