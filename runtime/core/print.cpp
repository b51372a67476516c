#include <raglan/print.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"

namespace raglan {
namespace {

/// Joins `text_at(0)` to `text_at(count - 1)`. A long list shows `ends` items at each end, with dots between.
std::string join_ends(std::int64_t count, std::int64_t ends, const std::string& separator, auto text_at) {
  std::string text;
  for (std::int64_t i = 0; i < count; ++i) {
    if (i > 0) text += separator;
    if (i == ends && count > 2 * ends) {
      text += "..." + separator;
      i = count - ends;
    }
    text += text_at(i);
  }
  return text;
}

/// The precision that prints just enough digits to identify a float.
constexpr int exact = 0;

std::string element_text(const std::byte* element, DType dtype, int precision) {
  const Scalar value = read_element(element, dtype);
  if (dtype == DType::boolean) return value.integer() != 0 ? "true" : "false";
  if (!is_float(dtype) || std::isnan(value.real())) return text_of(value);
  std::array<char, 32> digits{};
  char* const end = digits.data() + digits.size();
  if (precision != exact) {
    return {digits.data(),
            std::to_chars(digits.data(), end, value.real(), std::chars_format::general, precision).ptr};
  }
  if (dtype == DType::float64) return text_of(value);
  return {digits.data(), std::to_chars(digits.data(), end, static_cast<float>(value.real())).ptr};
}

/// The part of `tensor` that starts at `first` and spans the dimensions from `axis` inward.
std::string nested_text(const Tensor& tensor, const std::byte* first, int axis, int precision) {
  if (axis == tensor.rank()) return element_text(first, tensor.dtype(), precision);
  const std::int64_t size = tensor.shape()[axis];
  const std::int64_t ends = tensor.elements() <= 200 ? size : tensor.rank() <= 4 ? 3 : 1;
  const std::string separator = axis + 1 == tensor.rank() ? ", " : ",\n" + std::string(axis + 1, ' ');
  const std::int64_t step = size == 1 ? 0 : tensor.strides()[axis] * size_of(tensor.dtype());
  const auto inner = [&](std::int64_t i) {
    return nested_text(tensor, first + i * step, axis + 1, precision);
  };
  return "[" + join_ends(size, ends, separator, inner) + "]";
}

std::string tensor_text(const Tensor& tensor, int precision) {
  if (tensor.device() != Device()) return format("{} on {}", to_string(tensor.spec()), tensor.device());
  return to_string(tensor.spec()) + "\n" +
         (tensor.elements() == 0 ? "[]" : nested_text(tensor, TensorInternals::bytes(tensor), 0, precision));
}

std::string list_text(const TensorList& tensors, int precision) {
  if (tensors.empty()) return "no tensors";
  return join_ends(std::ssize(tensors), 5, "\n",
                   [&](std::int64_t i) { return format("{}: {}", i, tensor_text(tensors[i], precision)); });
}

int precision_of(const std::ostream& stream) {
  return static_cast<int>(
      std::clamp<std::streamsize>(stream.precision(), 1, std::numeric_limits<double>::max_digits10));
}

}  // namespace

std::string to_string(const Scalar& scalar) { return text_of(scalar); }

std::string to_string(const Shape& shape) { return text_of(shape); }

std::string to_string(const Lod& lod) {
  const auto level = [&](std::int64_t i) { return text_of(lod.offsets(static_cast<int>(i))); };
  return "[" + join_ends(lod.depth(), 4, ", ", level) + "]";
}

std::string to_string(const RankTable& table) {
  return format("level {} indices {} lengths {}", table.level(), table.indices(), table.lengths());
}

std::string to_string(const TensorSpec& spec) {
  return format("{} {}", spec.dtype, spec.shape) + (spec.lod.empty() ? "" : " lod " + to_string(spec.lod));
}

std::string to_string(const Tensor& tensor) { return tensor_text(tensor, exact); }

std::string to_string(const TensorList& tensors) { return list_text(tensors, exact); }

std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << name_of(dtype); }
std::ostream& operator<<(std::ostream& stream, Device device) { return stream << to_string(device); }
std::ostream& operator<<(std::ostream& stream, StatusCode code) { return stream << name_of(code); }
std::ostream& operator<<(std::ostream& stream, const Status& status) { return stream << status.message(); }
std::ostream& operator<<(std::ostream& stream, const Shape& shape) { return stream << to_string(shape); }
std::ostream& operator<<(std::ostream& stream, const Lod& lod) { return stream << to_string(lod); }
std::ostream& operator<<(std::ostream& stream, const RankTable& table) { return stream << to_string(table); }
std::ostream& operator<<(std::ostream& stream, const TensorSpec& spec) { return stream << to_string(spec); }
std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  return stream << tensor_text(tensor, precision_of(stream));
}
std::ostream& operator<<(std::ostream& stream, const TensorList& tensors) {
  return stream << list_text(tensors, precision_of(stream));
}

}  // namespace raglan
