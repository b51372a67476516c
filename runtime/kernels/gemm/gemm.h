#pragma once

#include <raglan/choices.h>

#include <optional>

#include "runtime/core/lod_levels.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan {

/// The rows that a convolution reads. Row `i` of a sequence of the result has tap `k` at row
/// `i * stride + start + k` of that sequence of the input, if there is one.
struct Window {
  const LodLevel& from;
  const LodLevel& to;
  std::int64_t taps, start, stride;

  /// Calls `visit(row, first, begin, end)` for those rows of the result: its first tap would be row `first`,
  /// and its sequence is rows `begin..end-1`.
  void for_each(std::int64_t first_row, std::int64_t end_row, const auto& visit) const {
    auto sequence = std::ranges::upper_bound(to.offsets, first_row) - to.offsets.begin() - 1;
    for (std::int64_t row = first_row; row < end_row; ++row) {
      while (to.offsets[sequence + 1] == row) ++sequence;
      const std::int64_t begin = from.offsets[sequence];
      visit(row, begin + (row - to.offsets[sequence]) * stride + start, begin, from.offsets[sequence + 1]);
    }
  }
};

/// out = activation(x weights + bias), in `float32` or `float64`. A row's bits depend on no other row.
struct Gemm {
  /// A dimension along which there are several products. Their results follow one another.
  struct Batch {
    std::int64_t extent;
    std::int64_t x_stride, weights_stride;  ///< In elements.
  };

  Rows x;
  Matrix weights;  ///< On a GPU, row-major.
  const std::byte* bias = nullptr;
  Activation activation = Activation::identity;
  Rows out;
  const Window* window = nullptr;
  std::span<const Batch> batches{};  ///< Innermost first. The members above are those of the first product.

  [[nodiscard]] std::int64_t count() const;
  /// One of the batches' products.
  [[nodiscard]] Gemm at(std::int64_t index) const;
  void run(const Context& context) const;
};

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] void multiply(const Context& context, const Gemm& gemm);
/// A table on the device. For each row of the window's result, it has the number of rows from there to the
/// end of the sequence.
[[gnu::weak]] std::shared_ptr<const std::int32_t> cached_rows_left(const Context& context,
                                                                   const Window& window);

}  // namespace raglan::gpu
