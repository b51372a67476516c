#include "generators/kernels/scan/constants.h"
#include "kernels/block_moments.h"
#include "kernels/block_moments_column.h"
#include "runtime/core/refuse.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/kernels/scan/blocks.h"
#include "runtime/kernels/scan/scan.h"

namespace raglan {
namespace {

/// Rows of values, or of moments. A row of moments has all its counts, then its means, and then its squares.
struct Operand {
  Rows rows;
  BufferKind kind = BufferKind::values;

  [[nodiscard]] Buffer buffer(std::int64_t first, std::int64_t last) const {
    if (kind == BufferKind::values) return rows.slice(first, last).buffer();
    const std::int64_t width = rows.width / moment_fields;
    return {
        rows.row(first), rows.element_size(), {width, 1}, {last - first, rows.width}, {moment_fields, width}};
  }
};

struct Variance {
  const Context& context;
  double ddof;
  std::uint64_t pad;
  int block_rows = moments_block_rows(is_gpu(context));

  void reduce_blocks(Operand x, const scan::BlockList& blocks, Operand out) const {
    const DType dtype = (x.kind == BufferKind::values ? x : out).rows.dtype;
    auto kernel = kernels::block_moments(x.kind, out.kind, dtype);
    if (x.rows.width == 1) {
      kernel.replace_cpu_code(kernels::block_moments_column(x.kind, out.kind, dtype));
    }
    blocks.run(context, x.rows, kernel.task_bytes(),
               [&](halide_buffer_t* begins, halide_buffer_t* ends, std::int64_t first, std::int64_t last) {
                 run_kernel(context, kernel,
                            {.x = x.buffer(0, x.rows.count),
                             .begins = begins,
                             .ends = ends,
                             .ddof = ddof,
                             .pad = pad,
                             .out = out.buffer(first, last)});
               });
  }

  /// Writes a row of `out` for each sequence that `blocks` has cut.
  void reduce_long(Operand x, const scan::Blocks& blocks, Rows out) const {
    if (moment_fields * out.width > max_extent) {
      refuse(StatusCode::too_large, "x has rows of {} elements, expected at most {}", out.width,
             max_extent / moment_fields);
    }
    const Tensor memory = TensorInternals::allocate_scratch(
        context, {DType::float64, Shape({blocks.count(), moment_fields * out.width})});
    const Operand moments{Rows::of(memory), BufferKind::moments};
    reduce_blocks(x, blocks.list(), moments);
    if (blocks.by_sequence().longest > block_rows) {
      reduce_long(moments, {context, blocks.by_sequence(), block_rows, 1}, out);
    } else {
      reduce_blocks(moments, blocks.by_sequence().list(), {out});
    }
  }
};

}  // namespace

void variances(const Context& context, Rows x, const LodLevel& sequences, std::int64_t ddof,
               std::uint64_t pad, Rows out) {
  // The kernels read a row even for an empty sequence.
  if (x.empty()) {
    fill_elements(context, pad, out.tensor());
    return;
  }
  const Variance variance{context, static_cast<double>(ddof), pad};
  const scan::WholeSequences all(context, sequences);
  if (sequences.longest <= variance.block_rows) {
    variance.reduce_blocks({x}, all.list(), {out});
    return;
  }
  const scan::Blocks blocks(context, all, variance.block_rows, variance.block_rows + 1);
  const LodTable targets(context, blocks.sequence_numbers(), sequences);
  const Tensor of_long = TensorInternals::allocate_scratch(
      context, {out.dtype, Shape({blocks.by_sequence().count(), out.width})});
  variance.reduce_long({x}, blocks, Rows::of(of_long));
  variance.reduce_blocks({x}, all.list(), {out});
  scatter_rows(context, Rows::of(of_long), targets.span(), out);
}

}  // namespace raglan
