#include "schedules/common/gpu_vectors.h"
#include "schedules/norm/stages.h"

namespace raglan::schedules {

using Halide::Func;
using Halide::MemoryType;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

// A thread block has the dimensions (lane, row). A thread's loads for a sum are all in flight together, and
// the later passes find the row in the cache.
void schedule_gpu(NormStages stages, Scheduler& scheduler) {
  const auto [column, lane, row] = std::tuple(stages.column, stages.lane, stages.row);
  const auto [lanes, block_threads, vector, tensors] = stages.gpu;
  const Halide::Expr rows = block_threads / lanes;
  const Halide::Expr is_aligned = all_vector_aligned(tensors, vector);
  const Var element("element");
  const Var group("group");
  const Var one("one");  // `block_per_point` needs at least two loops.

  for (auto [stage, size] :
       {std::pair(stages.out.specialize(is_aligned), vector), std::pair(Stage(stages.out), 1)}) {
    stage.split(column, column, element, size, TailStrategy::RoundUp)
        .split(column, column, lane, lanes, TailStrategy::GuardWithIf)
        .split(row, group, row, rows, TailStrategy::GuardWithIf)
        .split(group, one, group, 1)
        .reorder(element, column, lane, row, group, one)
        .vectorize(element)
        .gpu_threads(lane, row)
        .never_partition_all();
    block_per_point(stage, {group, one}, {lanes, rows, 1}, scheduler);
  }

  const auto share = [&](Func stage) {
    return stage.compute_at(stages.out, group)
        .store_in(MemoryType::GPUShared)
        .bound_storage(row, rows)
        .never_partition_all();
  };
  // These stages have fewer points than the block has threads, so they are packed into its first warps.
  const auto pack = [&](Func stage) {
    stage.split(row, row, column, lanes, TailStrategy::GuardWithIf).gpu_threads(column, row);
  };
  pack(share(stages.constants));
  for (RowSum& sum : stages.sums) {
    share(sum.lanes).gpu_threads(lane, row);
    const Var own_element = sum.elements.args()[0];
    sum.elements.compute_at(sum.lanes, lane).store_in(MemoryType::Register).unroll(own_element);
    const std::vector<Halide::RVar> window = sum.elements.rvars();
    Stage adding = sum.elements.update().reorder(own_element, window[0], window[1]).never_partition_all();
    adding.specialize(is_aligned).vectorize(own_element).unroll(window[0]);
    adding.unroll(own_element);

    Func folded = sum.folded[0].in();
    pack(share(folded).fuse(lane, row, row));
    sum.folded[0].compute_at(folded, column).store_in(MemoryType::Register);
    // Only the constants read the last total. Every thread reads the earlier ones.
    if (&sum != &stages.sums.back()) pack(share(sum.total));
  }
}

}  // namespace raglan::schedules
