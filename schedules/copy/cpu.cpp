#include "schedules/copy/stages.h"
#include "schedules/ladder.h"

namespace raglan::schedules {

constexpr Knob vectors_per_step{"vectors_per_step", 2, 1, 8};
constexpr Knob gathered_lanes{"gathered_lanes", 4, 2, 16};

void schedule_cpu(CopyStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(256 << 10);
  const int widest = scheduler.lanes(stages.out.type()) * scheduler.knobs[vectors_per_step];
  // A stride of 0 is a fill or a broadcast.
  for (const int x_stride : {1, 0}) {
    vectorize_by_ladder(stages.out.specialize(stages.out_stride == 1 && stages.x_stride == x_stride),
                        stages.column, stages.width, widest);
  }
  const int lanes = scheduler.knobs[gathered_lanes];
  stages.out.specialize(stages.out_stride == 1 && stages.width >= lanes).vectorize(stages.column, lanes);
}

}  // namespace raglan::schedules
