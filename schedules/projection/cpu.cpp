#include "schedules/projection/knobs.h"
#include "schedules/projection/stages.h"

namespace raglan::schedules {

// A row stays in L1 and the basis in L2. All of a row's dot products are computed first, so the row may be
// overwritten in place.
void schedule_cpu(ProjectionStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::projection_any);
  const Halide::Var column = stages.column;
  const Halide::Var tile("tile");
  const int lanes = scheduler.tuned_lanes(stages.dot.type());
  stages.out.split(column, tile, column, stages.step, Halide::TailStrategy::RoundUp)
      .vectorize(column, lanes)
      .unroll(column);
  stages.dot.compute_at(stages.out, stages.row)
      .store_in(Halide::MemoryType::Stack)
      .bound_storage(stages.vector, stages.max_vectors);
  stages.lanes.compute_at(stages.dot, stages.vector);
  stages.rest.compute_at(stages.out, tile);
  for (Halide::Func sums : {stages.lanes, stages.rest}) {
    sums.vectorize(column, lanes).unroll(column);
    sums.update().reorder(column, sums.rvars()[0]).vectorize(column, lanes).unroll(column);
  }
}

}  // namespace raglan::schedules
