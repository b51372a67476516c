#include "generators/kernels/segment_reduce/gpu_constants.h"
#include "kernels/segment_reduce_gpu.h"
#include "kernels/segment_reduce_pairs_gpu.h"
#include "runtime/kernels/segment_reduce/gpu_passes.h"
#include "runtime/kernels/segment_reduce/segment_reduce.h"

namespace raglan::gpu {

void reduce_segments(const Context& context, const SegmentReduce& job) {
  const auto plan = cached<ReductionPlan>(job.sequences.device_plans, {}, context, job.sequences);
  const bool has_index = job.out_index != nullptr;
  const ScratchRows blocks(context, accumulates(job.reduction, job.x.dtype) ? DType::float64 : job.x.dtype,
                           plan->passes.blocks(), job.x.width);
  const ScratchRows block_indices(context, DType::int32, has_index ? plan->passes.blocks() : 0, job.x.width);
  const Rows indices{reinterpret_cast<std::byte*>(job.out_index), DType::int32, job.out.count, job.out.width};
  const bool state_is_pair =
      job.reduction == Reduction::max_with_index || job.reduction == Reduction::log_sum_exp;
  const auto select_variant = state_is_pair ? kernels::segment_reduce_pairs_gpu : kernels::segment_reduce_gpu;

  plan->passes.run(job.x.width, [&](const GroupPasses::Pass& pass, halide_buffer_t* segments, Panel panel) {
    const Rows from = pass.from_blocks ? blocks.rows : job.x;
    const Rows to = pass.to_blocks ? blocks.rows : job.out;
    const GroupInput input = pass.from_blocks && has_index ? GroupInput::blocks : GroupInput::rows;
    Launcher{context}(select_variant(job.reduction, input, from.dtype, to.dtype),
                      {.segments = segments,
                       .offsets = Buffer(plan->offsets.span()),
                       .sequences = pass.is_first() ? plan->sequences_to_scan : 0,
                       .x = panel.of(from),
                       .indices = panel.of(block_indices.rows),
                       .divisor = static_cast<int>(pass.to_blocks ? Divisor::one : job.divisor),
                       .pad = job.pad,
                       .out = panel.of(to),
                       .out_indices = panel.of(pass.to_blocks ? block_indices.rows : indices)});
  });
}

}  // namespace raglan::gpu
