#include "tests/support/array.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "tests/support/device.h"

namespace raglan::test {
namespace {

/// Calls `function` with a value of the dtype's C++ type.
auto with_type(DType dtype, const auto& function) {
  switch (dtype) {
    case DType::float32: return function(float{});
    case DType::float64: return function(double{});
    case DType::float16: return function(Float16{});
    case DType::bfloat16: return function(BFloat16{});
    case DType::int8: return function(std::int8_t{});
    case DType::uint8: return function(std::uint8_t{});
    case DType::int32: return function(std::int32_t{});
    case DType::int64: return function(std::int64_t{});
    case DType::int16: return function(std::int16_t{});
    case DType::uint16: return function(std::uint16_t{});
    case DType::uint32: return function(std::uint32_t{});
    case DType::uint64: return function(std::uint64_t{});
    default: return function(bool{});
  }
}

template <class T>
Number widened(T element) {
  if constexpr (std::is_class_v<T>) {
    return static_cast<float>(element);
  } else {
    return element;
  }
}

template <class T>
T narrowed(Number value) {
  if constexpr (std::is_class_v<T>) {
    return T(static_cast<double>(value));
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, bool>) {
    return static_cast<T>(value);
  } else {
    const auto magnitude = static_cast<std::uint64_t>(std::fmod(std::abs(value), 0x1p64L));
    return static_cast<T>(value < 0 ? 0 - magnitude : magnitude);
  }
}

struct FloatFormat {
  int fraction_bits, max_exponent;
};

FloatFormat format_of(DType dtype) {
  switch (dtype) {
    case DType::float64: return {.fraction_bits = 52, .max_exponent = 1023};
    case DType::float16: return {.fraction_bits = 10, .max_exponent = 15};
    case DType::bfloat16: return {.fraction_bits = 7, .max_exponent = 127};
    default: return {.fraction_bits = 23, .max_exponent = 127};
  }
}

}  // namespace

std::int64_t Array::width() const { return product({shape.begin() + 1, shape.end()}); }

TensorSpec Array::spec() const { return {dtype, Shape(shape), *Lod::from_offsets(lod)}; }

Array Array::without_rows() const {
  Array empty{dtype, shape};
  empty.shape[0] = 0;
  return empty;
}

void Array::append_row(const Array& from, std::int64_t row) {
  const auto first = from.values.begin() + row * width();
  values.insert(values.end(), first, first + width());
  ++shape[0];
}

Number stored_as(DType dtype, Number value) {
  return with_type(dtype, [&]<class T>(T) { return widened(narrowed<T>(value)); });
}

Number lowest(DType dtype) {
  if (is_float(dtype)) return -highest(dtype);
  return is_unsigned(dtype) ? 0 : -highest(dtype) - 1;
}

Number highest(DType dtype) {
  if (!is_float(dtype)) {
    return with_type(dtype, []<class T>(T) { return widened(std::numeric_limits<T>::max()); });
  }
  return std::ldexp(2 - ulp_at(dtype, 1), format_of(dtype).max_exponent);
}

Number ulp_at(DType dtype, Number value) {
  const auto [fraction_bits, max_exponent] = format_of(dtype);
  return std::ldexp(Number{1}, std::clamp(std::ilogb(value), 1 - max_exponent, max_exponent) - fraction_bits);
}

std::int64_t product(const Ints& sizes) {
  return std::reduce(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies());
}

Ints offsets_of(const Ints& lengths) {
  Ints offsets{0};
  for (const std::int64_t length : lengths) offsets.push_back(offsets.back() + length);
  return offsets;
}

Ints places(const Ints& shape, std::span<const std::int64_t> strides) {
  if (product(shape) == 0) return {};
  Ints all{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Ints starts = std::exchange(all, {});
    all.reserve(starts.size() * shape[axis]);
    for (const std::int64_t start : starts) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) all.push_back(start + i * strides[axis]);
    }
  }
  return all;
}

Array read(const Tensor& anywhere) {
  const Tensor tensor = *anywhere.to_host(tested_context());
  Array array{tensor.dtype(), {tensor.shape().begin(), tensor.shape().end()}};
  for (int level = 0; level < tensor.lod().depth(); ++level) {
    array.lod.emplace_back(tensor.lod().offsets(level).begin(), tensor.lod().offsets(level).end());
  }
  array.values.reserve(product(array.shape));
  with_type(tensor.dtype(), [&]<class T>(T) {
    for (const std::int64_t place : places(array.shape, tensor.strides())) {
      array.values.push_back(widened(static_cast<const T*>(tensor.data())[place]));
    }
  });
  return array;
}

void write(const Array& array, const Tensor& tensor) {
  with_type(tensor.dtype(), [&]<class T>(T) {
    for (std::size_t i = 0; const std::int64_t place : places(array.shape, tensor.strides())) {
      static_cast<T*>(tensor.mutable_data())[place] = narrowed<T>(array.values.at(i++));
    }
  });
}

Tensor tensor_of(const Array& array) {
  const Tensor tensor = *Tensor::empty(array.spec());
  write(array, tensor);
  return tensor;
}

TensorList tensors_of(const Arrays& arrays) {
  TensorList tensors;
  for (const Array& array : arrays) tensors.push_back(tensor_of(array));
  return tensors;
}

}  // namespace raglan::test
