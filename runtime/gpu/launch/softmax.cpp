#include <algorithm>

#include "kernels/softmax_team_totals.h"
#include "kernels/softmax_team_weights.h"
#include "runtime/core/element.h"
#include "runtime/gpu/launch/teams.h"
#include "runtime/launch/gpu_operations.h"

namespace raglan::gpu {
namespace {

Numbers without_empty_sequences(Numbers offsets) {
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
  return offsets;
}

/// Only long sequences have totals in memory, so the targets count those.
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
  Plan(const Context& context, const Numbers& filled, const Segments& long_ones)
      : offsets(context, filled),
        totals(context, long_ones),
        blocks(context, blocks_of(long_ones)),
        long_count(std::ssize(long_ones)),
        searched(static_cast<std::int32_t>(long_count + 1 < std::ssize(filled) ? filled.size() - 1 : 0)) {}

  Table offsets;
  Teams totals;
  SegmentTable blocks;
  std::int64_t long_count;
  std::int32_t searched;  ///< For short sequences.
};

}  // namespace

void weigh_rows(const Context& context, Weighing weighing, Rows x, const LodLevel& sequences, Rows out) {
  const Launcher launch(context);
  const auto plan = kept<Plan>(sequences.device_plans, {}, context, sequences);
  const std::int64_t kept_totals = std::max<std::int64_t>(plan->long_count, 1);
  const ScratchRows peaks(context, computed_in(x.dtype), kept_totals, x.width);
  const ScratchRows scales(context, computed_in(x.dtype), kept_totals, x.width);
  const ScratchRows block_peaks(context, DType::float64, plan->totals.blocks(), x.width);
  const ScratchRows block_sums(context, DType::float64, plan->totals.blocks(), x.width);

  plan->totals.run(x.width, [&](const Teams::Pass& pass, halide_buffer_t* segments, Panel panel) {
    const Rows from = pass.from_blocks ? block_peaks.rows : x;
    const Rows to = pass.to_blocks ? block_peaks.rows : peaks.rows;
    const TeamInput input = pass.from_blocks ? TeamInput::blocks : TeamInput::rows;
    launch(kernels::softmax_team_totals(input, from.dtype, to.dtype), segments, plan->offsets.buffer(), 0,
           panel.of(from), panel.of(block_sums.rows), !pass.to_blocks, panel.of(to),
           panel.of(pass.to_blocks ? block_sums.rows : scales.rows));
  });
  for_each_panel(x.width, [&](Panel panel) {
    launch(kernels::softmax_team_weights(weighing, x.dtype), plan->blocks.buffer(), plan->offsets.buffer(),
           plan->searched, panel.of(x), panel.of(peaks.rows), panel.of(scales.rows), panel.of(out));
  });
}

}  // namespace raglan::gpu
