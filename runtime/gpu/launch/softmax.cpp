#include "kernels/locate_rows.h"
#include "kernels/softmax_row_weights.h"
#include "kernels/softmax_team_totals.h"
#include "runtime/core/element.h"
#include "runtime/gpu/launch/teams.h"
#include "runtime/gpu/operations.h"

namespace raglan::gpu {

void sequence_softmax(const Context& context, Rows x, const LodLevel& sequences, Rows out) {
  const Launcher launch(context);
  const auto teams = Teams::of(context, sequences);
  const auto offsets = offsets_of(context, sequences);
  const ScratchRows peaks(context, computed_in(x.dtype), sequences.entries(), x.width);
  const ScratchRows scales(context, computed_in(x.dtype), sequences.entries(), x.width);
  const ScratchRows block_peaks(context, DType::float64, teams->blocks(), x.width);
  const ScratchRows block_sums(context, DType::float64, teams->blocks(), x.width);
  const Scratch<std::int32_t> owners(context, x.count);

  teams->run(x.width, [&](const Teams::Pass& pass, Panel panel) {
    const Rows from = pass.from_blocks ? block_peaks.rows : x;
    const Rows to = pass.to_blocks ? block_peaks.rows : peaks.rows;
    launch(kernels::softmax_team_totals(pass.from_blocks ? TeamInput::blocks : TeamInput::rows, from.dtype,
                                        to.dtype),
           pass.segments(), offsets->buffer(), pass.short_sequences, panel.of(from),
           panel.of(block_sums.rows), !pass.to_blocks, panel.of(to),
           panel.of(pass.to_blocks ? block_sums.rows : scales.rows));
  });
  launch(kernels::locate_rows(RowMap::to_group), offsets->buffer(), offsets->buffer(), Buffer(owners.span()));
  for_each_slab(x, [&](std::int64_t begin, std::int64_t end) {
    launch(kernels::softmax_row_weights(x.dtype), x.slice(begin, end).buffer(),
           Buffer(part_of(owners.span(), begin, end)), peaks.rows.buffer(), scales.rows.buffer(),
           out.slice(begin, end).buffer());
  });
}

}  // namespace raglan::gpu
