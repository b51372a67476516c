#pragma once

#include "generators/kernels/gemm/constants.h"
#include "runtime/dispatch/rows.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan {

/// The right operand of a product: `depth` terms for each of `width` columns. It owns nothing.
///
/// A packed one, on the CPU, is panels of `panel_lanes` columns, each in one piece, and the last filled up
/// with zeros. On a GPU it is row-major.
struct Matrix {
  std::byte* data = nullptr;
  DType dtype = DType::float32;
  std::int64_t depth = 0, width = 0;
  std::int64_t k_stride = 0, column_stride = 1;
  std::int64_t panel_stride = 0;  ///< 0 unless it is in panels.

  /// The last two dimensions.
  static Matrix of(const Tensor& tensor) {
    const int last = tensor.rank() - 1;
    return {TensorInternals::bytes(tensor), tensor.dtype(),
            tensor.shape()[last - 1],       tensor.shape()[last],
            tensor.strides()[last - 1],     tensor.strides()[last]};
  }

  /// Refuses a depth that no kernel can step over.
  static std::int64_t packed_bytes(Device device, DType dtype, std::int64_t depth, std::int64_t width);
  /// The layout of one that is packed for `device`, in so many bytes.
  static Matrix packed(Device device, std::byte* data, DType dtype, std::int64_t depth, std::int64_t width);

  [[nodiscard]] bool is_in_panels() const { return panel_stride != 0; }
  [[nodiscard]] Matrix transposed() const { return {data, dtype, width, depth, column_stride, k_stride}; }

  [[nodiscard]] Matrix terms(std::int64_t first, std::int64_t count) const {
    Matrix part = *this;
    part.data += first * k_stride * size_of(dtype);
    part.depth = count;
    return part;
  }
  /// In panels, `first` is the start of one.
  [[nodiscard]] Matrix columns(std::int64_t first, std::int64_t count) const {
    Matrix part = *this;
    const std::int64_t offset = is_in_panels() ? first / panel_lanes * panel_stride : first * column_stride;
    if (depth > 0) part.data += offset * size_of(dtype);
    part.width = count;
    return part;
  }

  /// It is not in panels.
  [[nodiscard]] Tensor tensor(Device device) const;
};

std::int64_t packed_width(Device device, std::int64_t width);

/// Copies `from` to the same shape in a packed matrix.
void pack(const Context& context, const Matrix& from, const Matrix& to);
/// The same on the CPU, in the calling thread.
void pack(const PatchCopy& copy, const Matrix& from, const Matrix& to);

}  // namespace raglan
