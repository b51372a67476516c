// Most operators with weights include this header. It leaves out panel_constants.h, so that an edit to those
// constants does not recompile them.
#pragma once

#include "runtime/dispatch/rows.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan {

using Address = std::uint64_t;
inline Address address_of(const void* data) { return reinterpret_cast<Address>(data); }

/// A non-owning view of a GEMM's right operand, with K = `k_size` rows and N = `width` columns.
///
/// On the CPU a packed matrix is a series of contiguous panels of `panel_lanes` columns, and the last panel
/// is padded with zeros. On a GPU a packed matrix is row-major.
struct Matrix {
  std::byte* data = nullptr;
  DType dtype = DType::float32;
  std::int64_t k_size = 0, width = 0;
  std::int64_t k_stride = 0, column_stride = 1;
  std::int64_t panel_stride = 0;  ///< 0 unless the matrix is stored in panels.

  /// Views the last two dimensions of `tensor`.
  static Matrix of(const Tensor& tensor) {
    const int last = tensor.rank() - 1;
    return {TensorInternals::bytes(tensor), tensor.dtype(),
            tensor.shape()[last - 1],       tensor.shape()[last],
            tensor.strides()[last - 1],     tensor.strides()[last]};
  }

  /// Refuses a K or a width too large for the kernels' 32-bit indices.
  static void check_size(std::int64_t k_size, std::int64_t width);
  /// Checks the size of a packed matrix, and returns it.
  static std::int64_t packed_bytes(Device device, DType dtype, std::int64_t k_size, std::int64_t width);
  /// Views `data`, which has `packed_bytes` bytes, as a matrix that is packed for `device`.
  static Matrix packed(Device device, std::byte* data, DType dtype, std::int64_t k_size, std::int64_t width);

  [[nodiscard]] bool is_in_panels() const { return panel_stride != 0; }
  [[nodiscard]] Matrix transposed() const { return {data, dtype, width, k_size, column_stride, k_stride}; }

  [[nodiscard]] Matrix k_slice(std::int64_t first, std::int64_t count) const {
    Matrix part = *this;
    part.data += first * k_stride * size_of(dtype);
    part.k_size = count;
    return part;
  }
  /// If the matrix is stored in panels, `first` must be the first column of a panel.
  [[nodiscard]] Matrix columns(std::int64_t first, std::int64_t count) const;

  /// The matrix must not be stored in panels.
  [[nodiscard]] Tensor tensor(Device device) const;
};

/// Rows that a GEMM's result is multiplied by, after its activation. There are none if `data` is null.
struct Multiplier {
  std::byte* data = nullptr;
  std::int64_t stride = 0;  ///< In elements.
};

std::int64_t packed_width(Device device, std::int64_t width);

/// Copies `from` into `to`, which has the same shape and is all or part of a packed matrix.
void pack(const Context& context, const Matrix& from, const Matrix& to);
/// Packs on the CPU, using only the calling thread.
void pack(const TileCopy& copy, const Matrix& from, const Matrix& to);

}  // namespace raglan
