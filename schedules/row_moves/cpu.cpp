#include "schedules/ladder.h"
#include "schedules/row_moves/stages.h"

namespace raglan::schedules {

using Halide::TailStrategy;

constexpr Knob vectors_per_step{"vectors_per_step", 2, 1, 8};
constexpr Knob rows_per_step{"rows_per_step", 4, 1, 16};
constexpr int usual_task_bytes = 256 << 10;

void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(usual_task_bytes);
  const int widest = scheduler.lanes(stages.out.type()) * scheduler.knobs[vectors_per_step];
  vectorize_by_ladder(stages.out, stages.column, stages.width, widest)
      .unroll(stages.row, scheduler.knobs[rows_per_step], TailStrategy::GuardWithIf);
}

void schedule_cpu(ScatterRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(usual_task_bytes);
  const int widest = scheduler.lanes(stages.out.type()) * scheduler.knobs[vectors_per_step];
  vectorize_by_ladder(stages.out.update().reorder(stages.column, stages.row), stages.column, stages.width,
                      widest, TailStrategy::ShiftInwardsAndBlend);
}

void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(usual_task_bytes);
  for (int i = 0; i < std::ssize(stages.lanes); ++i) {
    // Halide cannot prove that the lanes of one window store to different places.
    Halide::Stage update = stages.out.update(i).never_partition_all().allow_race_conditions().vectorize(stages.lanes[i]);
    for (const Halide::Expr& special_case : stages.special_cases) update.specialize(special_case);
  }
}

}  // namespace raglan::schedules
