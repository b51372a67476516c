#include <algorithm>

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

// A square block is loaded as columns, shuffled in registers, and stored as rows. Blocks go down the columns,
// which uses up each cache line of the input at once: with a stride of 4 kB, L1 could not keep them.
void schedule_cpu(TransposeStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(256 << 10);
  const int side = std::min(stages.least_side, scheduler.lanes(stages.out.type()));
  const Halide::Var across("across");
  const Halide::Var down("down");
  stages.out.tile(stages.column, stages.row, across, down, stages.column, stages.row, side, side)
      .reorder(down, across)
      .never_partition_all()
      .vectorize(stages.column)
      .unroll(stages.row);
  Halide::Func block = stages.x.in(stages.out);
  const std::vector<Halide::Var> at = block.args();
  block.compute_at(stages.out, down)
      .reorder_storage(at[1], at[0])
      .store_in(Halide::MemoryType::Register)
      .vectorize(at[1])
      .unroll(at[0]);
}

}  // namespace raglan::schedules
