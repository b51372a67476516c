#include "kernels/conv_gpu.h"
#include "kernels/gemm_gpu.h"
#include "runtime/device/tables.h"
#include "runtime/kernels/gemm/gemm.h"

namespace raglan::gpu {
namespace {

/// For each row of a window's result: its place in the input, then how many rows of its sequence are before
/// that, then how many are from there on.
class Places {
 public:
  /// A stride makes a LoD of its own, so the result's LoD decides all of this.
  static std::shared_ptr<const Places> of(const Context& context, const Window& window) {
    return cached<Places>(window.to.device_plans, {}, context, window);
  }

  Places(const Context& context, const Window& window)
      : rows_(window.to.offsets.back()), table_(context, listed(window)) {}

  [[nodiscard]] Buffer all(std::int64_t begin, std::int64_t end) const {
    return Buffer::rows_of(table_.span().data() + begin, {end - begin, 1}, {3, rows_});
  }
  [[nodiscard]] const std::int32_t* rows_left() const { return table_.span().data() + 2 * rows_; }

 private:
  [[nodiscard]] Numbers listed(const Window& window) const {
    Numbers numbers(3 * rows_);
    window.for_each(0, rows_,
                    [&](std::int64_t row, std::int64_t first, std::int64_t begin, std::int64_t end) {
                      const std::int64_t place = first - window.start;
                      numbers[row] = static_cast<std::int32_t>(place);
                      numbers[rows_ + row] = static_cast<std::int32_t>(place - begin);
                      numbers[2 * rows_ + row] = static_cast<std::int32_t>(end - place);
                    });
    return numbers;
  }

  std::int64_t rows_;
  Table table_;
};

/// `batch` starts at `product`.
void multiply_batch(const Launcher& launch, const Gemm& product, const Gemm::Batch& batch,
                    const Places* places) {
  const auto [x, weights, out] = std::tuple(product.x, product.weights, product.out);
  const int size = out.element_size();
  for_each_panel(out.width, [&](Panel panel) {
    for_each_chunk(out, [&](std::int64_t begin, std::int64_t end) {
      std::byte* const result = out.row(begin) + panel.first * size;
      // What is never read still needs an address.
      const auto or_unread = [&](const std::byte* data, bool is_read) { return is_read ? data : result; };
      const Rows read = places != nullptr ? x : x.slice(begin, end);
      Buffer left(or_unread(read.data, x.width > 0), size, {x.width, 1}, {read.count, x.width},
                  {batch.extent, batch.x_stride});
      const std::byte* const factors = or_unread(weights.columns(panel.first, panel.count).data, x.width > 0);
      Buffer right(factors, size, {panel.count, 1}, {weights.depth, weights.k_stride},
                   {batch.extent, batch.weights_stride});
      const bool has_bias = product.bias != nullptr;
      // One that is absent is read and dropped, which should not race with a write.
      Buffer bias(has_bias ? product.bias + panel.first * size : factors, size, has_bias ? panel.count : 1);
      Buffer to(result, size, {panel.count, 1}, {end - begin, out.width},
                {batch.extent, out.count * out.width});
      const int activation = static_cast<int>(product.activation);
      if (places != nullptr) {
        launch(kernels::conv_gpu(out.dtype), {.x = left,
                                              .weights = right,
                                              .bias = bias,
                                              .has_bias = has_bias,
                                              .activation = activation,
                                              .places = places->all(begin, end),
                                              .start = product.window->start,
                                              .out = to});
      } else {
        launch(kernels::gemm_gpu(out.dtype), {.x = left,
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

void multiply(const Context& context, const Gemm& product) {
  const Launcher launch(context);
  const auto places =
      product.window != nullptr && product.x.width > 0 ? Places::of(context, *product.window) : nullptr;
  // One launch takes the innermost dimension of the batch.
  const Gemm::Batch inner = product.batches.empty() ? Gemm::Batch{1, 0, 0} : product.batches[0];
  for (std::int64_t first = 0; first < product.count(); first += inner.extent) {
    for_each_chunk({nullptr, product.out.dtype, inner.extent, product.out.count * product.out.width},
                   [&](std::int64_t begin, std::int64_t end) {
                     multiply_batch(launch, product.at(first + begin),
                                    {end - begin, inner.x_stride, inner.weights_stride}, places.get());
                   });
  }
}

std::shared_ptr<const std::int32_t> cached_rows_left(const Context& context, const Window& window) {
  const auto places = Places::of(context, window);
  return {places, places->rows_left()};
}

}  // namespace raglan::gpu
