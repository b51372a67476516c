// The tests' reference representation of a tensor: plain vectors, which plain loops can read and write.
#pragma once

#include <raglan/raglan.h>

#include <cstdint>
#include <limits>
#include <vector>

namespace raglan::test {

/// Holds any element of any dtype exactly.
using Number = long double;
using Ints = std::vector<std::int64_t>;
/// Offsets, outermost level first.
using Levels = std::vector<Ints>;

inline constexpr Number nan = std::numeric_limits<Number>::quiet_NaN();
inline constexpr Number inf = std::numeric_limits<Number>::infinity();

inline constexpr std::array float_dtypes{DType::float32, DType::float64, DType::float16, DType::bfloat16};
inline constexpr std::array number_dtypes{DType::float32,  DType::float64, DType::float16,
                                          DType::bfloat16, DType::int32,   DType::int64};
inline constexpr std::array id_dtypes{DType::int32, DType::int64};
/// Operators that only move data dispatch on element size, so one dtype of each size covers every path.
inline constexpr std::array dtype_of_each_size{DType::float32, DType::int64, DType::float16, DType::uint8};

struct Array {
  DType dtype = DType::float32;
  Ints shape{};
  std::vector<Number> values{};  ///< In row-major order.
  Levels lod{};

  [[nodiscard]] std::int64_t rows() const { return shape[0]; }
  [[nodiscard]] std::int64_t width() const;
  [[nodiscard]] Number at(std::int64_t row, std::int64_t column) const {
    return values[row * width() + column];
  }
  [[nodiscard]] TensorSpec spec() const;
  /// Returns an array with the same dtype and row shape, and no rows.
  [[nodiscard]] Array without_rows() const;
  void append_row(const Array& from, std::int64_t row);
};

using Arrays = std::vector<Array>;

/// Converts `value` to `dtype`. A float dtype rounds to nearest, and an integer dtype wraps around.
Number stored_as(DType dtype, Number value);
Number lowest(DType dtype);
Number highest(DType dtype);
/// Returns the spacing between adjacent values of a float dtype at `value`.
Number ulp_at(DType dtype, Number value);

/// Applies `function` to each element, and converts the results to `dtype`.
Array mapped(Array array, DType dtype, const auto& function) {
  for (Number& value : array.values) value = stored_as(dtype, function(value));
  array.dtype = dtype;
  return array;
}

std::int64_t product(const Ints& sizes);
Ints offsets_of(const Ints& lengths);
/// Returns each element's offset from the first element, counted in elements and listed in row-major order.
Ints places(const Ints& shape, std::span<const std::int64_t> strides);

Array read(const Tensor& anywhere);
void write(const Array& array, const Tensor& tensor);
Tensor tensor_of(const Array& array);
TensorList tensors_of(const Arrays& arrays);

}  // namespace raglan::test
