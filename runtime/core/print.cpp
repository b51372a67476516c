#include <raglan/print.h>

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"

namespace raglan {
namespace {

/// Joins `text_at(0)` to `text_at(count - 1)`, with dots for all but `ends` at each end.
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

std::string element_text(const std::byte* element, DType dtype) {
  const Scalar value = read_element(element, dtype);
  if (dtype == DType::boolean) return value.integer() != 0 ? "true" : "false";
  if (computed_in(dtype) != DType::float32 || std::isnan(value.real())) return text_of(value);
  std::array<char, 32> digits{};
  const auto narrow = static_cast<float>(value.real());
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), narrow).ptr};
}

/// The part of `tensor` that starts at `first` and spans the dimensions from `axis` inward.
std::string nested_text(const Tensor& tensor, const std::byte* first, int axis) {
  if (axis == tensor.rank()) return element_text(first, tensor.dtype());
  const std::int64_t size = tensor.shape()[axis];
  const std::int64_t ends = tensor.elements() <= 200 ? size : tensor.rank() <= 4 ? 3 : 1;
  const std::string separator = axis + 1 == tensor.rank() ? ", " : ",\n" + std::string(axis + 1, ' ');
  const std::int64_t step = size == 1 ? 0 : tensor.strides()[axis] * size_of(tensor.dtype());
  const auto inner = [&](std::int64_t i) { return nested_text(tensor, first + i * step, axis + 1); };
  return "[" + join_ends(size, ends, separator, inner) + "]";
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

std::string to_string(const Tensor& tensor) {
  return to_string(tensor.spec()) + "\n" +
         (tensor.elements() == 0 ? "[]" : nested_text(tensor, TensorInternals::bytes(tensor), 0));
}

std::string to_string(const TensorList& tensors) {
  if (tensors.empty()) return "no tensors";
  return join_ends(std::ssize(tensors), 5, "\n",
                   [&](std::int64_t i) { return format("{}: {}", i, to_string(tensors[i])); });
}

std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << name_of(dtype); }
std::ostream& operator<<(std::ostream& stream, StatusCode code) { return stream << name_of(code); }
std::ostream& operator<<(std::ostream& stream, const Status& status) { return stream << status.message(); }
std::ostream& operator<<(std::ostream& stream, const Shape& shape) { return stream << to_string(shape); }
std::ostream& operator<<(std::ostream& stream, const Lod& lod) { return stream << to_string(lod); }
std::ostream& operator<<(std::ostream& stream, const RankTable& table) { return stream << to_string(table); }
std::ostream& operator<<(std::ostream& stream, const TensorSpec& spec) { return stream << to_string(spec); }
std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) { return stream << to_string(tensor); }
std::ostream& operator<<(std::ostream& stream, const TensorList& tensors) {
  return stream << to_string(tensors);
}

}  // namespace raglan
