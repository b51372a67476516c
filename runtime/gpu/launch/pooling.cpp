#include "kernels/bags_in_teams.h"
#include "kernels/reduce_in_teams.h"
#include "runtime/gpu/launch/teams.h"
#include "runtime/launch/bags.h"
#include "runtime/launch/twin.h"

namespace raglan::gpu {
namespace {

struct Plan {
  Plan(const Context& context, const LodLevel& level)
      : Plan(context, level, long_sequences(level.offsets32)) {}
  Plan(const Context& context, const LodLevel& level, const Segments& long_ones)
      : offsets(context, level),
        teams(context, long_ones),
        searched(static_cast<std::int32_t>(std::ssize(long_ones) < level.entries() ? level.entries() : 0)) {}

  KernelOffsets offsets;
  Teams teams;
  std::int32_t searched;  ///< For short sequences.
};

}  // namespace

void reduce_segments(const Context& context, const SegmentReduce& job) {
  const auto plan = kept<Plan>(job.sequences.device_plans, {}, context, job.sequences);
  const bool has_index = job.out_index != nullptr;
  const ScratchRows blocks(context, accumulates(job.reduction) ? DType::float64 : job.x.dtype,
                           plan->teams.blocks(), job.x.width);
  const ScratchRows block_indices(context, DType::int32, has_index ? plan->teams.blocks() : 0, job.x.width);
  const Rows indices{reinterpret_cast<std::byte*>(job.out_index), DType::int32, job.out.count, job.out.width};

  plan->teams.run(job.x.width, [&](const Teams::Pass& pass, halide_buffer_t* segments, Panel panel) {
    const Rows from = pass.from_blocks ? blocks.rows : job.x;
    const Rows to = pass.to_blocks ? blocks.rows : job.out;
    const TeamInput input = pass.from_blocks && has_index ? TeamInput::blocks : TeamInput::rows;
    Launcher{context}(kernels::reduce_in_teams(job.reduction, input, from.dtype, to.dtype), segments,
                      Buffer(plan->offsets.span()), pass.is_first() ? plan->searched : 0, panel.of(from),
                      panel.of(block_indices.rows),
                      static_cast<int>(pass.to_blocks ? Divisor::one : job.divisor), job.pad, panel.of(to),
                      panel.of(pass.to_blocks ? block_indices.rows : indices));
  });
}

void reduce_bags(const Context& context, const Bags& bags, const Gate& gate) {
  const SegmentReduce& job = bags.pool;
  const auto plan = kept<Plan>(job.sequences.device_plans, {}, context, job.sequences);
  const ScratchRows blocks(context, DType::float64, plan->teams.blocks(), job.x.width);
  const ScratchRows counts(context, DType::int32, plan->teams.blocks(), job.x.width);
  const auto kind_of = [](bool is_blocks) { return is_blocks ? TeamInput::blocks : TeamInput::rows; };

  plan->teams.run(job.x.width, [&](const Teams::Pass& pass, halide_buffer_t* segments, Panel panel) {
    const Rows from = pass.from_blocks ? blocks.rows : job.x;
    const Rows to = pass.to_blocks ? blocks.rows : job.out;
    const DType dtype = pass.from_blocks ? to.dtype : from.dtype;
    Launcher{context, gate}(
        kernels::bags_in_teams(job.reduction, dtype, kind_of(pass.from_blocks), kind_of(pass.to_blocks)),
        segments, Buffer(plan->offsets.span()), pass.is_first() ? plan->searched : 0, panel.of(from),
        panel.of(counts.rows), bags.ids.low_halves(), bags.weight_buffer(), bags.weights != nullptr,
        bags.padding, static_cast<int>(job.divisor), job.pad, panel.of(to),
        panel.of({counts.rows.data, DType::int32, to.count, to.width}));
  });
}

}  // namespace raglan::gpu
