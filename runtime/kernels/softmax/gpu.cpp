#include <algorithm>

#include "generators/kernels/segment_reduce/gpu_constants.h"
#include "generators/kernels/softmax/variants.h"
#include "kernels/dense_softmax_gpu.h"
#include "kernels/softmax_totals_gpu.h"
#include "kernels/softmax_weights_gpu.h"
#include "runtime/core/element.h"
#include "runtime/kernels/segment_reduce/gpu_passes.h"
#include "runtime/kernels/softmax/softmax.h"

namespace raglan::gpu {
namespace {

Numbers without_empty_sequences(Numbers offsets) {
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
  return offsets;
}

/// Only long sequences store their maximum and scale in memory, so their targets are renumbered from 0.
Segments numbered(Segments sequences) {
  for (std::int32_t number = 0; Segment& sequence : sequences) sequence.target = number++;
  return sequences;
}

Segments blocks_of(const Segments& sequences) {
  Segments blocks;
  for (const Segment& sequence : sequences) add_blocks(blocks, sequence);
  return blocks;
}

struct Plan {
  Plan(const Context& context, const LodLevel& level)
      : Plan(context, without_empty_sequences(level.offsets32), numbered(long_sequences(level.offsets32))) {}
  Plan(const Context& context, const Numbers& nonempty_offsets, const Segments& long_segments)
      : offsets(context, nonempty_offsets),
        totals(context, long_segments),
        blocks(context, blocks_of(long_segments)),
        long_count(std::ssize(long_segments)),
        sequences_to_scan(static_cast<std::int32_t>(
            long_count + 1 < std::ssize(nonempty_offsets) ? nonempty_offsets.size() - 1 : 0)) {}

  Table offsets;
  GroupPasses totals;
  SegmentTable blocks;
  std::int64_t long_count;
  std::int32_t
      sequences_to_scan;  ///< How many sequences the kernel scans for short ones, or 0 if all are long.
};

}  // namespace

void softmax_rows(const Context& context, SoftmaxMode mode, Rows x, const LodLevel& sequences, Rows out) {
  const Launcher launch(context);
  const auto plan = cached<Plan>(sequences.device_plans, {}, context, sequences);
  const std::int64_t stored_totals = std::max<std::int64_t>(plan->long_count, 1);
  const ScratchRows maxima(context, compute_dtype(x.dtype), stored_totals, x.width);
  const ScratchRows scales(context, compute_dtype(x.dtype), stored_totals, x.width);
  const ScratchRows block_maxima(context, DType::float64, plan->totals.blocks(), x.width);
  const ScratchRows block_sums(context, DType::float64, plan->totals.blocks(), x.width);

  plan->totals.run(x.width, [&](const GroupPasses::Pass& pass, halide_buffer_t* segments, Panel panel) {
    const Rows from = pass.from_blocks ? block_maxima.rows : x;
    const Rows to = pass.to_blocks ? block_maxima.rows : maxima.rows;
    const GroupInput input = pass.from_blocks ? GroupInput::blocks : GroupInput::rows;
    launch(kernels::softmax_totals_gpu(input, from.dtype, to.dtype),
           {.segments = segments,
            .offsets = plan->offsets.buffer(),
            .sequences = 0,
            .x = panel.of(from),
            .sums = panel.of(block_sums.rows),
            .whole = !pass.to_blocks,
            .maxima = panel.of(to),
            .scales = panel.of(pass.to_blocks ? block_sums.rows : scales.rows)});
  });
  for_each_panel(x.width, [&](Panel panel) {
    launch(kernels::softmax_weights_gpu(mode, x.dtype), {.segments = plan->blocks.buffer(),
                                                         .offsets = plan->offsets.buffer(),
                                                         .sequences = plan->sequences_to_scan,
                                                         .x = panel.of(x),
                                                         .maxima = panel.of(maxima.rows),
                                                         .scales = panel.of(scales.rows),
                                                         .out = panel.of(out)});
  });
}

void softmax_last_axis(const Context& context, SoftmaxMode mode, Rows x, Rows out) {
  for_each_chunk(x, [&](std::int64_t begin, std::int64_t end) {
    Launcher{context}(kernels::dense_softmax_gpu(mode, x.dtype),
                      {.x = x.slice(begin, end).buffer(), .out = out.slice(begin, end).buffer()});
  });
}

}  // namespace raglan::gpu
