#include "schedules/common/grid.h"
#include "schedules/random/knobs.h"
#include "schedules/random/stages.h"

namespace raglan::schedules {

// A thread computes the four values of one counter in registers. Each of its four stores is coalesced across
// half a warp.
void schedule_gpu(CounterStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::random_any_on_gpu);
  // Halide cannot prove that the lanes store to different places.
  Halide::Stage storing = stages.out.update().allow_race_conditions();
  storing.reorder(stages.word, stages.lane, stages.group).unroll(stages.word);
  thread_per_point(storing, {stages.lane, stages.group}, scheduler);
  for (Halide::Func& source : stages.sources) {
    source.compute_at(stages.out, stages.lane).store_in(Halide::MemoryType::Register);
    for (const Halide::Var& loop : source.args()) source.unroll(loop);
    if (source.has_update_definition()) source.update().unscheduled();
  }
}

}  // namespace raglan::schedules
