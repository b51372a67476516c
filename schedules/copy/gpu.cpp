#include "schedules/common/gpu_vectors.h"
#include "schedules/copy/knobs.h"
#include "schedules/copy/stages.h"

namespace raglan::schedules {

using Halide::TailStrategy;
using Halide::Var;

void schedule_gpu(CopyStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::copy_rows_on_gpu);
  map_in_vectors(stages.out, {stages.x}, scheduler, Broadcast::last_or_none);
}

void schedule_gpu(FillStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::copy_rows_on_gpu);
  map_in_vectors(stages.out, {}, scheduler);
}

// A square tile goes through shared memory, so that both the loads and the stores are coalesced. A column of
// padding avoids bank conflicts. The last tiles overlap the ones before, so no load needs a bounds test.
void schedule_gpu(TransposeStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::copy_transposed_on_gpu);
  const int side = stages.min_side;
  const int at_once = scheduler.knobs["rows_at_once"];
  const std::vector<Var> position = stages.out.args();
  const Var across("across");
  const Var down("down");
  const Var pass("pass");
  stages.out
      .tile(stages.column, stages.row, across, down, stages.column, stages.row, side, side,
            TailStrategy::ShiftInwards)
      .split(stages.row, pass, stages.row, at_once)
      .reorder(pass, stages.column, stages.row)
      .unroll(pass)
      .gpu_threads(stages.column, stages.row);
  Loops outer{across, down};
  outer.insert(outer.end(), position.begin() + 2, position.end());
  block_per_point(stages.out.never_partition_all(), outer, {side, at_once, 1}, scheduler);

  Halide::Func square = stages.x.in().compute_at(stages.out, across).store_in(Halide::MemoryType::GPUShared);
  const std::vector<Var> at = square.args();
  square.bound_storage(at[0], side + 1)
      .split(at[0], at[0], pass, side / at_once)
      .reorder(pass, at[1], at[0])
      .unroll(pass)
      .gpu_threads(at[1], at[0])
      .never_partition_all();
}

}  // namespace raglan::schedules
