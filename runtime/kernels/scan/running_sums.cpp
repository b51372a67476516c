#include <array>

#include "generators/kernels/scan/constants.h"
#include "kernels/block_totals.h"
#include "kernels/block_totals_column.h"
#include "kernels/scan_blocks.h"
#include "kernels/scan_blocks_wide.h"
#include "runtime/kernels/scan/blocks.h"
#include "runtime/kernels/scan/scan.h"

namespace raglan {
namespace {

void find_totals(const Context& context, Rows x, const scan::BlockList& blocks, Rows totals) {
  auto kernel = kernels::block_totals(x.dtype);
  if (x.width == 1) kernel.replace_cpu_code(kernels::block_totals_column(x.dtype));
  blocks.run(
      context, x, kernel.task_bytes(),
      [&](halide_buffer_t* begins, halide_buffer_t* ends, std::int64_t first, std::int64_t last) {
        run_kernel(
            context, kernel,
            {.x = x.buffer(), .begins = begins, .ends = ends, .out = totals.slice(first, last).buffer()});
      });
}

void scan_blocks(const Context& context, Rows x, const scan::BlockList& blocks, std::optional<Rows> carries,
                 ScanOrder order, Rows out) {
  const auto kernel = kernels::scan_blocks(x.dtype);
  const DType wide = accumulator_dtype(x.dtype);
  const auto scan = [&](halide_buffer_t* begins, halide_buffer_t* ends, std::int64_t first,
                        std::int64_t last) {
    const Rows starts = carries ? carries->slice(first, last) : Rows{x.data, wide, last - first, x.width};
    if (is_gpu(context) || x.width < wide_scan_columns) {
      run_kernel(context, kernel,
                 {.x = x.buffer(),
                  .begins = begins,
                  .ends = ends,
                  .carries = starts.buffer(),
                  .has_carries = carries.has_value(),
                  .exclusive = order.exclusive,
                  .reverse = order.reverse,
                  .out = out.buffer()});
      return;
    }
    // Splitting rows into panels makes the reads non-sequential. That costs far more than letting the running
    // sums outgrow L1, so the panels are as wide as the stack comfortably allows.
    constexpr std::int64_t panel_columns = 4096;
    alignas(cache_line) std::array<double, panel_columns> sums;
    // If the width is not a multiple of the granule, the last panel overlaps the one before.
    for (Panel panel{0, 0}; panel.first + panel.count < x.width;) {
      const std::int64_t column = std::min(panel.first + panel.count, x.width - scan_granule);
      panel = {column, std::min(panel_columns, (x.width - column) / scan_granule * scan_granule)};
      kernels::scan_blocks_wide(x.dtype)(
          {.x = panel.of(x),
           .begins = begins,
           .ends = ends,
           .carries = carries ? panel.of(starts) : Panel{0, panel.count}.of(starts),
           .has_carries = carries.has_value(),
           .exclusive = order.exclusive,
           .reverse = order.reverse,
           .out = panel.of(out),
           .sums = Buffer(sums.data(), size_of(wide), {panel.count, 1}, {x.count, 0})});
    }
  };
  blocks.run(context, x, kernel.task_bytes(), scan);
}

void scan_sequences(const Context& context, Rows x, const scan::WholeSequences& sequences, ScanOrder order,
                    Rows out) {
  if (const int max_rows = scan_block_rows(is_gpu(context)); sequences.longest > max_rows) {
    const scan::Blocks blocks(context, sequences, max_rows, max_rows + 1);
    const TensorSpec spec{accumulator_dtype(x.dtype), Shape({blocks.count(), x.width})};
    const Tensor totals = TensorInternals::allocate_scratch(context, spec);
    const Tensor carries = TensorInternals::allocate_scratch(context, spec);
    find_totals(context, x, blocks.list(), Rows::of(totals));
    scan_sequences(context, Rows::of(totals), blocks.by_sequence(), {true, order.reverse}, Rows::of(carries));
    scan_blocks(context, x, blocks.list(), Rows::of(carries), order, out);
  }
  scan_blocks(context, x, sequences.list(), std::nullopt, order, out);
}

}  // namespace

void running_sums(const Context& context, Rows x, const LodLevel& sequences, ScanOrder order, Rows out) {
  if (!x.empty()) scan_sequences(context, x, {context, sequences}, order, out);
}

}  // namespace raglan
