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
  auto kernel = kernels::scan_blocks(x.dtype);
  if (x.width >= wide_band) kernel.replace_cpu_code(kernels::scan_blocks_wide(x.dtype));
  blocks.run(context, x, kernel.task_bytes(),
             [&](halide_buffer_t* begins, halide_buffer_t* ends, std::int64_t first, std::int64_t last) {
               const Rows unread{x.data, accumulator_dtype(x.dtype), last - first, x.width};
               run_kernel(context, kernel,
                          {.x = x.buffer(),
                           .begins = begins,
                           .ends = ends,
                           .carries = (carries ? carries->slice(first, last) : unread).buffer(),
                           .has_carries = carries.has_value(),
                           .exclusive = order.exclusive,
                           .reverse = order.reverse,
                           .out = out.buffer()});
             });
}

void scan_sequences(const Context& context, Rows x, const scan::Sequences& sequences, ScanOrder order,
                    Rows out) {
  if (const int max_rows = scan_block_rows(is_gpu(context), x.width >= wide_band);
      sequences.longest > max_rows) {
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
