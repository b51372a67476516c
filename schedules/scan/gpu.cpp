#include "schedules/common/grid.h"
#include "schedules/scan/knobs.h"
#include "schedules/scan/stages.h"

namespace raglan::schedules {

// Each column of each block has a thread.
void schedule_gpu(BlockSumStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::scan_any_on_gpu);
  Loops loops = inner_loops(stages);
  loops.insert(loops.end(), {stages.column, stages.block});
  thread_per_point(stages.out.reorder(loops), {stages.column, stages.block}, scheduler);
  stages.sums.compute_at(stages.out, stages.column);
}

void schedule_gpu(ScanStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::scan_any_on_gpu);
  // Halide cannot know that the blocks do not overlap.
  const Halide::Stage store = stages.out.update()
                                  .allow_race_conditions()
                                  .reorder(stages.step, stages.column, stages.block)
                                  .unroll(stages.step);
  thread_per_point(store, {stages.column, stages.block}, scheduler);
  stages.running.compute_at(stages.out, stages.column).store_in(Halide::MemoryType::Register);
  stages.running.update(0).unscheduled();
  stages.running.update(1).unroll(stages.running.rvars(1)[0]);
}

}  // namespace raglan::schedules
