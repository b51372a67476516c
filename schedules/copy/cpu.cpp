#include <algorithm>

#include "schedules/common/tails.h"
#include "schedules/copy/knobs.h"
#include "schedules/copy/stages.h"

namespace raglan::schedules {

void schedule_cpu(CopyStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::copy_rows);
  const int widest = scheduler.lanes(stages.out.type()) * scheduler.knobs["vectors_per_step"];
  // A stride of 0 is a fill or a broadcast.
  for (const int x_stride : {1, 0}) {
    vectorize_with_overlapping_tail(
        stages.out.specialize(stages.out_stride == 1 && stages.x_stride == x_stride), stages.column,
        stages.width, widest);
  }
  const int lanes = scheduler.knobs["gathered_lanes"];
  stages.out.specialize(stages.out_stride == 1 && stages.width >= lanes).vectorize(stages.column, lanes);
}

// A square block is loaded as columns, transposed in registers, and stored as rows. Going down the columns
// first uses each cache line of the input at once. That matters with a stride of 4 kB, where L1 could not
// hold the lines.
void schedule_cpu(TransposeStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::copy_transposed);
  const int lanes = scheduler.lanes(stages.out.type());
  const int smallest = std::min(stages.min_side, lanes);
  const int side = std::min(scheduler.knobs["block_side"], lanes);
  const Halide::Var across("across");
  const Halide::Var down("down");
  const auto [inner, outer] =
      scheduler.knobs["down_first"] != 0 ? std::pair(down, across) : std::pair(across, down);
  const auto in_blocks_of = [&](int size, Halide::Stage stage) {
    stage.tile(stages.column, stages.row, across, down, stages.column, stages.row, size, size)
        .reorder(inner, outer)
        .never_partition_all()
        .vectorize(stages.column)
        .unroll(stages.row);
  };
  const Halide::OutputImageParam result = stages.out.output_buffer();
  if (side > smallest) {
    in_blocks_of(side, stages.out.specialize(result.width() >= side && result.height() >= side));
  }
  in_blocks_of(smallest, stages.out);
  Halide::Func block = stages.x.in(stages.out);
  const std::vector<Halide::Var> at = block.args();
  block.compute_at(stages.out, inner)
      .reorder_storage(at[1], at[0])
      .store_in(Halide::MemoryType::Register)
      .vectorize(at[1])
      .unroll(at[0]);
}

}  // namespace raglan::schedules
