#pragma once

#include <raglan/choices.h>

#include "runtime/core/lod_levels.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan {

/// The input rows that a convolution reads. Tap `t` of row `i` of an output sequence is row
/// `i * stride + start + t` of the matching input sequence, if that row exists.
struct Window {
  const LodLevel& from;
  const LodLevel& to;
  std::int64_t taps, start, stride;

  /// Calls `visit(row, first, begin, end)` for output rows `first_row..end_row-1`. The row's input sequence
  /// is rows `begin..end-1`, and `first` is the input row of its first tap, which may lie outside that range.
  void for_each(std::int64_t first_row, std::int64_t end_row, const auto& visit) const {
    auto sequence = std::ranges::upper_bound(to.offsets, first_row) - to.offsets.begin() - 1;
    for (std::int64_t row = first_row; row < end_row; ++row) {
      while (to.offsets[sequence + 1] == row) ++sequence;
      const std::int64_t begin = from.offsets[sequence];
      visit(row, begin + (row - to.offsets[sequence]) * stride + start, begin, from.offsets[sequence + 1]);
    }
  }
};

/// Computes out = activation(x * weights + bias), in `float32` or `float64`. An output row is bit-identical
/// whatever other rows are in the batch.
struct Gemm {
  /// One batch dimension of a batched GEMM. The outputs of the GEMMs are contiguous.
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
  /// The batch dimensions, innermost first. The members above describe the first GEMM of the batch.
  std::span<const Batch> batches{};
  /// If this is not 0, the GEMM is gated: the result is multiplied by a second product with no activation,
  /// whose weights start at this column. Its bias follows that of the first.
  std::int64_t second_half = 0;

  [[nodiscard]] std::int64_t count() const;
  /// Returns GEMM number `index` of the batch.
  [[nodiscard]] Gemm at(std::int64_t index) const;
  void run(const Context& context) const;
};

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void multiply(const Context& context, const Gemm& gemm);
/// Returns a table on the device with an entry for each output row: the number of input rows from that row's
/// position to the end of its sequence.
[[gnu::weak]] std::shared_ptr<const std::int32_t> cached_rows_left(const Context& context,
                                                                   const Window& window);

}  // namespace raglan::gpu
