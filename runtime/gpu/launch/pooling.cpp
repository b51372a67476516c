#include "kernels/reduce_in_teams.h"
#include "runtime/gpu/launch/teams.h"
#include "runtime/gpu/operations.h"

namespace raglan::gpu {

void reduce_segments(const Context& context, const SegmentReduce& job) {
  const auto teams = Teams::of(context, job.sequences);
  const auto offsets = offsets_of(context, job.sequences);
  const bool has_index = job.out_index != nullptr;
  const ScratchRows blocks(context, job.reduction == Reduction::sum ? DType::float64 : job.x.dtype,
                           teams->blocks(), job.x.width);
  const ScratchRows block_indices(context, DType::int32, has_index ? teams->blocks() : 0, job.x.width);
  const Rows indices{reinterpret_cast<std::byte*>(job.out_index), DType::int32, job.out.count, job.out.width};

  teams->run(job.x.width, [&](const Teams::Pass& pass, Panel panel) {
    const Rows from = pass.from_blocks ? blocks.rows : job.x;
    const Rows to = pass.to_blocks ? blocks.rows : job.out;
    const TeamInput input = pass.from_blocks && has_index ? TeamInput::blocks : TeamInput::rows;
    Launcher{context}(kernels::reduce_in_teams(job.reduction, input, from.dtype, to.dtype), pass.segments(),
                      offsets->buffer(), pass.short_sequences, panel.of(from), panel.of(block_indices.rows),
                      static_cast<int>(pass.to_blocks ? Divisor::one : job.divisor), job.pad, panel.of(to),
                      panel.of(pass.to_blocks ? block_indices.rows : indices));
  });
}

}  // namespace raglan::gpu
