#include <algorithm>

#include "generators/kernels/gemm/variants.h"
#include "kernels/conv_gpu.h"
#include "kernels/gated_gemm_gpu.h"
#include "kernels/gemm_gpu.h"
#include "runtime/device/alignment.h"
#include "runtime/device/tables.h"
#include "runtime/kernels/gemm/gemm.h"

namespace raglan::gpu {
namespace {

/// A table with three entries for each output row of a convolution: the input row at its position, the number
/// of rows of the sequence before that row, and the number from that row to the end.
class WindowTable {
 public:
  /// The input's sequences and the stride decide the table.
  static std::shared_ptr<const WindowTable> of(const Context& context, const Window& window) {
    return cached<WindowTable>(window.from.device_plans, {.sizes = {window.stride}}, context, window);
  }

  WindowTable(const Context& context, const Window& window)
      : rows_(window.to.offsets.back()), table_(context, build_table(window)) {}

  [[nodiscard]] Buffer all(std::int64_t begin, std::int64_t end) const {
    return Buffer::rows_of(table_.span().data() + begin, {end - begin, 1}, {3, rows_});
  }
  [[nodiscard]] const std::int32_t* rows_left() const { return table_.span().data() + 2 * rows_; }

 private:
  [[nodiscard]] Numbers build_table(const Window& window) const {
    Numbers numbers(3 * rows_);
    window.for_each(0, rows_,
                    [&](std::int64_t row, std::int64_t first, std::int64_t begin, std::int64_t end) {
                      const std::int64_t position = first - window.start;
                      numbers[row] = static_cast<std::int32_t>(position);
                      numbers[rows_ + row] = static_cast<std::int32_t>(position - begin);
                      numbers[2 * rows_ + row] = static_cast<std::int32_t>(end - position);
                    });
    return numbers;
  }

  std::int64_t rows_;
  Table table_;
};

bool has_aligned_rows(const Gemm& gemm, const Gemm::Batch& batch) {
  return gemm.x.width > 0 && is_vector_aligned({gemm.x.data, gemm.weights.data, gemm.bias, gemm.out.data},
                                               {gemm.x.width, gemm.out.width, gemm.weights.k_stride,
                                                gemm.second_half, batch.x_stride, batch.weights_stride},
                                               gemm.out.element_size());
}

/// Larger tiles do more arithmetic for each load, but a GPU needs enough of them to keep busy.
GemmTile tile_for(const Gemm& gemm, const Gemm::Batch& batch) {
  if (gemm.out.dtype == DType::float64) return GemmTile::small;
  const auto fills_gpu = [&](std::int64_t side, std::int64_t min_blocks) {
    return std::min(gemm.out.count, gemm.out.width) > side / 2 &&
           ceil_div(gemm.out.count, side) * ceil_div(gemm.out.width, side) * batch.extent >= min_blocks;
  };
  if (!fills_gpu(/*side=*/64, /*min_blocks=*/64)) return GemmTile::small;
  if (!has_aligned_rows(gemm, batch)) return GemmTile::unaligned;
  return fills_gpu(/*side=*/128, /*min_blocks=*/256) ? GemmTile::large : GemmTile::medium;
}

/// Runs `batch.extent` GEMMs, of which `gemm` is the first.
void multiply_batch(const Launcher& launch, const Gemm& gemm, const Gemm::Batch& batch,
                    const WindowTable* table) {
  const auto [x, weights, out] = std::tuple(gemm.x, gemm.weights, gemm.out);
  const int size = out.element_size();
  const GemmTile tile = tile_for(gemm, batch);
  for_each_panel(out.width, [&](Panel panel) {
    for_each_chunk(out, [&](std::int64_t begin, std::int64_t end) {
      std::byte* const result = out.row(begin) + panel.first * size;
      // With K = 0 the operands are never read, but their buffers still need an address.
      const auto or_dummy = [&](const std::byte* data, bool is_read) { return is_read ? data : result; };
      const Rows read = table != nullptr ? x : x.slice(begin, end);
      Buffer left(or_dummy(read.data, x.width > 0), size, {x.width, 1}, {read.count, x.width},
                  {batch.extent, batch.x_stride});
      const std::byte* const weights_data =
          or_dummy(weights.columns(panel.first, panel.count).data, x.width > 0);
      const bool is_gated = gemm.second_half > 0;
      Buffer right(weights_data, size, {panel.count, 1}, {weights.k_size, weights.k_stride},
                   is_gated ? Buffer::Dimension{2, gemm.second_half}
                            : Buffer::Dimension{batch.extent, batch.weights_stride});
      const bool has_bias = gemm.bias != nullptr;
      Buffer bias(has_bias ? gemm.bias + panel.first * size : nullptr, size,
                  panel.count + (is_gated ? out.width : 0));
      Buffer to(result, size, {panel.count, 1}, {end - begin, out.width},
                {batch.extent, out.count * out.width});
      const int activation = static_cast<int>(gemm.activation);
      if (table != nullptr) {
        launch(kernels::conv_gpu(out.dtype, tile), {.x = left,
                                                    .weights = right,
                                                    .bias = bias,
                                                    .has_bias = has_bias,
                                                    .activation = activation,
                                                    .window_table = table->all(begin, end),
                                                    .start = gemm.window->start,
                                                    .out = to});
      } else if (is_gated) {
        launch(kernels::gated_gemm_gpu(out.dtype, tile), {.x = left,
                                                          .weights = right,
                                                          .bias = bias,
                                                          .has_bias = has_bias,
                                                          .activation = activation,
                                                          .second_bias = static_cast<int>(out.width),
                                                          .out = to});
      } else {
        launch(kernels::gemm_gpu(out.dtype, tile), {.x = left,
                                                    .weights = right,
                                                    .bias = bias,
                                                    .has_bias = has_bias,
                                                    .activation = activation,
                                                    .out = to});
      }
    });
  });
}

}  // namespace

void multiply(const Context& context, const Gemm& gemm) {
  const Launcher launch(context);
  const auto table =
      gemm.window != nullptr && gemm.x.width > 0 ? WindowTable::of(context, *gemm.window) : nullptr;
  // A launch covers the innermost batch dimension, and the host loops over the others.
  const Gemm::Batch inner = gemm.batches.empty() ? Gemm::Batch{1, 0, 0} : gemm.batches[0];
  for (std::int64_t first = 0; first < gemm.count(); first += inner.extent) {
    for_each_chunk({nullptr, gemm.out.dtype, inner.extent, gemm.out.count * gemm.out.width},
                   [&](std::int64_t begin, std::int64_t end) {
                     multiply_batch(launch, gemm.at(first + begin),
                                    {end - begin, inner.x_stride, inner.weights_stride}, table.get());
                   });
  }
}

std::shared_ptr<const std::int32_t> cached_rows_left(const Context& context, const Window& window) {
  const auto table = WindowTable::of(context, window);
  return {table, table->rows_left()};
}

}  // namespace raglan::gpu
