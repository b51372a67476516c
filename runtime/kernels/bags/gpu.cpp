#include "generators/kernels/segment_reduce/gpu_constants.h"
#include "kernels/reduce_bags_gpu.h"
#include "runtime/kernels/bags/bags.h"
#include "runtime/kernels/segment_reduce/gpu_passes.h"

namespace raglan::gpu {

void reduce_bags(const Context& context, const Bags& bags, const ErrorFlag& error_flag) {
  const SegmentReduce& job = bags.pool;
  const auto plan = cached<ReductionPlan>(job.sequences.device_plans, {}, context, job.sequences);
  const ScratchRows blocks(context, DType::float64, plan->passes.blocks(), job.x.width);
  const ScratchRows counts(context, DType::int32, plan->passes.blocks(), job.x.width);
  const auto kind_of = [](bool is_blocks) { return is_blocks ? GroupInput::blocks : GroupInput::rows; };

  plan->passes.run(job.x.width, [&](const GroupPasses::Pass& pass, halide_buffer_t* segments, Panel panel) {
    const Rows from = pass.from_blocks ? blocks.rows : job.x;
    const Rows to = pass.to_blocks ? blocks.rows : job.out;
    const DType dtype = pass.from_blocks ? to.dtype : from.dtype;
    Launcher{context, error_flag}(
        kernels::reduce_bags_gpu(job.reduction, dtype, kind_of(pass.from_blocks), kind_of(pass.to_blocks)),
        {.segments = segments,
         .offsets = Buffer(plan->offsets.span()),
         .sequences = pass.is_first() ? plan->sequences_to_scan : 0,
         .x = panel.of(from),
         .counts = panel.of(counts.rows),
         .ids = bags.ids.as_int32(),
         .weights = bags.weight_buffer(),
         .weighted = bags.weights != nullptr,
         .padding = bags.padding,
         .divisor = static_cast<int>(job.divisor),
         .pad = job.pad,
         .out = panel.of(to),
         .out_counts = panel.of({counts.rows.data, DType::int32, to.count, to.width})});
  });
}

}  // namespace raglan::gpu
