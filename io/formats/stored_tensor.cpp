#include "io/formats/stored_tensor.h"

#include <algorithm>

#include "runtime/core/tensor_internals.h"

namespace raglan::io {
namespace {

void swap_bytes(std::span<std::byte> bytes, int element_size) {
  for (auto element = bytes.begin(); element != bytes.end(); element += element_size) {
    std::reverse(element, element + element_size);
  }
}

Strides column_major_strides(const Shape& shape) {
  Strides strides{1};
  for (int axis = 1; axis < shape.rank(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

}  // namespace

StoredTensor::StoredTensor(DType dtype, IntList sizes)
    : spec{dtype, checked_shape("the shape", sizes, dtype)} {}

Tensor StoredTensor::read(Cursor& cursor, const Context& context) const {
  const std::string what = format("the data of {} {}", spec.dtype, spec.shape);
  cursor.require(bytes(), what);
  return read([&](std::span<std::byte> memory) { cursor.fill(memory, what); }, context);
}

Tensor StoredTensor::read(const std::function<void(std::span<std::byte>)>& fetch,
                          const Context& context) const {
  Tensor tensor = TensorInternals::allocate(context, spec);
  const std::span memory(TensorInternals::bytes(tensor), bytes());
  fetch(memory);
  if (big_endian) swap_bytes(memory, size_of(spec.dtype));
  // A byte other than 0 or 1 would be undefined behaviour as a C++ bool.
  if (spec.dtype == DType::boolean) {
    std::ranges::replace_if(memory, [](std::byte b) { return b > std::byte{1}; }, std::byte{1});
  }
  if (!column_major) return tensor;
  return TensorInternals::view(tensor, spec, column_major_strides(spec.shape)).clone(context).value();
}

}  // namespace raglan::io
