#include "schedules/common/grid.h"

#include "generators/compiler/passes/grid.h"

namespace raglan::schedules {

void thread_per_point(Halide::Stage stage, const Loops& loops, Scheduler& scheduler) {
  for (const Halide::VarOrRVar& loop : loops) stage.parallel(loop).never_partition(loop);
  gen::flatten_parallel_loops(scheduler.pipeline, {scheduler.knobs["block_threads"], 1, 1});
}

void block_per_point(Halide::Stage stage, const Loops& loops, const std::array<Halide::Expr, 3>& threads,
                     Scheduler& scheduler) {
  for (const Halide::VarOrRVar& loop : loops) stage.parallel(loop).never_partition(loop);
  stage.gpu_blocks(loops[0], loops[1]);
  gen::flatten_parallel_loops(scheduler.pipeline, threads);
}

}  // namespace raglan::schedules
