#pragma once

#include <algorithm>

#include "runtime/core/arithmetic.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/dispatch/kernel.h"

namespace raglan {

/// A non-owning view of contiguous memory as `count` rows of `width` elements.
struct Rows {
  std::byte* data;
  DType dtype;
  std::int64_t count;
  std::int64_t width;

  static Rows of(const Tensor& contiguous) {
    return {TensorInternals::bytes(contiguous), contiguous.dtype(), contiguous.shape()[0],
            row_width(contiguous.shape())};
  }

  /// Views an array as rows of one element.
  template <class T>
  static Rows of(std::span<const T> numbers) {
    return {reinterpret_cast<std::byte*>(const_cast<T*>(numbers.data())), dtype_of<T>, std::ssize(numbers),
            1};
  }

  [[nodiscard]] int element_size() const { return size_of(dtype); }
  [[nodiscard]] std::int64_t row_bytes() const { return width * element_size(); }
  [[nodiscard]] bool empty() const { return count == 0 || width == 0; }

  [[nodiscard]] std::byte* row(std::int64_t index) const { return data + index * row_bytes(); }
  [[nodiscard]] Rows slice(std::int64_t begin, std::int64_t end) const {
    return {data + begin * row_bytes(), dtype, end - begin, width};
  }
  [[nodiscard]] Rows from(std::int64_t begin) const { return slice(begin, count); }

  [[nodiscard]] Buffer buffer() const { return {data, element_size(), {width, 1}, {count, width}}; }
  /// A one-dimensional buffer, for rows of one element.
  [[nodiscard]] Buffer column() const { return {data, element_size(), count}; }
  /// The low 32 bits of ids that are known to be below 2^31, indexed as (0, row). One kernel then handles
  /// both int32 and int64 ids.
  [[nodiscard]] Buffer as_int32() const {
    return Buffer::rows_of(reinterpret_cast<const std::int32_t*>(data), {1, 1}, {count, element_size() / 4});
  }
  [[nodiscard]] Tensor tensor() const {
    return TensorInternals::borrow(data, {dtype, Shape({count, width})});
  }
};

/// Columns `first..first+count-1` of every row.
struct Panel {
  std::int64_t first, count;

  [[nodiscard]] Buffer of(Rows rows) const {
    return {
        rows.data + first * rows.element_size(), rows.element_size(), {count, 1}, {rows.count, rows.width}};
  }
};

/// Calls `visit(begin, end)` on chunks of at most 2^30 elements, or of one row if a row is longer, because
/// GPU thread indices are 32-bit.
void for_each_chunk(Rows rows, const auto& visit) {
  if (rows.empty()) return;
  const std::int64_t most = std::max<std::int64_t>(1, (std::int64_t{1} << 30) / rows.width);
  for (std::int64_t begin = 0; begin < rows.count; begin += most) {
    visit(begin, std::min(begin + most, rows.count));
  }
}

/// Elements `begin..end-1`.
template <class T>
std::span<T> subrange(std::span<T> all, std::int64_t begin, std::int64_t end) {
  return all.subspan(begin, end - begin);
}

}  // namespace raglan
