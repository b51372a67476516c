// Tensors of shape [n] or [n, 1].
#pragma once

#include <limits>
#include <vector>

#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"

namespace raglan {

inline void check_column(const char* name, const Tensor& tensor) {
  if (tensor.rank() > 2 || row_width(tensor.shape()) != 1) {
    refuse(StatusCode::invalid_shape, "{} has shape {}, expected a column: [n] or [n, 1]", name,
           tensor.shape());
  }
}

/// Also checks that the column has `count` values. `each` says what they are for, such as "sequence of x".
inline void check_column(const char* name, const Tensor& tensor, std::int64_t count, const char* each) {
  check_column(name, tensor);
  if (tensor.shape()[0] != count) {
    refuse(StatusCode::invalid_shape, "{} has {} value{s}, expected {}, one for each {}", name,
           tensor.shape()[0], count, each);
  }
}

/// Reads integers on the host, along one dimension. A `uint64` that is too large reads as the
/// highest `int64`.
class HostColumn {
 public:
  explicit HostColumn(const Tensor& tensor)
      : HostColumn(TensorInternals::bytes(tensor), tensor.dtype(), tensor.strides()[0]) {}
  HostColumn(const std::byte* data, DType dtype, std::int64_t stride)
      : data_(data), dtype_(dtype), stride_(stride) {}

  std::int64_t operator[](std::int64_t index) const {
    if (dtype_ == DType::int64) return at<std::int64_t>(index);
    if (dtype_ == DType::int32) return at<std::int32_t>(index);
    return read_other(data_ + index * stride_ * size_of(dtype_), dtype_);
  }

 private:
  /// It is declared pure, so that a loop over a column can keep its variables in registers.
  [[gnu::pure, gnu::noinline]] static std::int64_t read_other(const std::byte* element,
                                                              DType dtype) noexcept {
    const Scalar value = read_element(element, dtype);
    return value.is_integer() ? value.integer() : std::numeric_limits<std::int64_t>::max();
  }

  template <class T>
  [[nodiscard]] T at(std::int64_t index) const {
    return reinterpret_cast<const T*>(data_)[index * stride_];
  }

  const std::byte* data_;
  DType dtype_;
  std::int64_t stride_;
};

/// A column on the host as an array of `int64`, for loops that take only a few cycles for each value. It is a
/// copy unless the column already has that form.
class HostIntegers {
 public:
  explicit HostIntegers(const Tensor& column) : data_(static_cast<const std::int64_t*>(column.data())) {
    if (column.dtype() == DType::int64 && column.strides()[0] == 1) return;
    const HostColumn values(column);
    copy_.resize(column.shape()[0]);
    for (std::int64_t i = 0; i < std::ssize(copy_); ++i) copy_[i] = values[i];
    data_ = copy_.data();
  }
  HostIntegers(const HostIntegers&) = delete;
  HostIntegers& operator=(const HostIntegers&) = delete;

  [[nodiscard]] const std::int64_t* data() const { return data_; }

 private:
  const std::int64_t* data_;
  std::vector<std::int64_t> copy_;
};

}  // namespace raglan
