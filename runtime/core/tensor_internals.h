// Making and reading tensors inside the library, where the arguments are already known to be valid.
#pragma once

#include <raglan/tensor.h>

#include <array>
#include <cstddef>
#include <string_view>

#include "runtime/core/internal_api.h"

namespace raglan {

using Strides = std::array<std::int64_t, max_rank>;

/// Refuses too many dimensions, a negative size, and a byte count that overflows. `name` is used in the error
/// message.
RAGLAN_INTERNAL_API Shape checked_shape(std::string_view name, IntList sizes, DType dtype);
void check_dtype_exists(std::string_view name, DType dtype);
/// Refuses another library's dtype that Raglan does not have.
[[noreturn]] void refuse_dtype(std::string_view name, std::string_view found);
/// "float32, float64, ..."
std::string dtype_names();

[[noreturn]] void refuse_device(std::string_view name, const Tensor& tensor, const Context& context);
inline void check_device(std::string_view name, const Tensor& tensor, const Context& context) {
  if (tensor.device() != context.device()) refuse_device(name, tensor, context);
}
inline void check_device(std::string_view name, const TensorList& tensors, const Context& context) {
  for (const Tensor& tensor : tensors) check_device(name, tensor, context);
}

Strides row_major_strides(const Shape& shape);

struct TensorInternals {
  /// Allocates a tensor on the context's device, from the context's allocator or its workspace.
  static Tensor allocate(const Context& context, const TensorSpec& spec) {
    return allocate(context, context.allocator(), spec);
  }
  static Tensor allocate_scratch(const Context& context, const TensorSpec& spec) {
    return allocate(context, context.workspace(), spec);
  }
  RAGLAN_INTERNAL_API static Tensor allocate(const Context& context,
                                             const std::shared_ptr<Allocator>& allocator,
                                             const TensorSpec& spec);
  /// Wraps memory that outlives the tensor. The first overload is for contiguous host memory.
  static Tensor borrow(const void* data, TensorSpec spec);
  static Tensor borrow(const void* data, TensorSpec spec, const Strides& strides, Device device) {
    Tensor tensor = make(const_cast<void*>(data), std::move(spec), strides);
    tensor.device_ = device;
    return tensor;
  }
  /// Shares the memory of `base`, starting `offset` elements after its first element.
  RAGLAN_INTERNAL_API static Tensor view(const Tensor& base, TensorSpec spec, const Strides& strides,
                                         std::int64_t offset = 0);

  static const Strides& strides(const Tensor& tensor) { return tensor.strides_; }
  /// Kernels take inputs and outputs alike as mutable pointers.
  static std::byte* bytes(const Tensor& tensor) { return static_cast<std::byte*>(tensor.data_); }
  static const std::shared_ptr<const void>& owner(const Tensor& tensor) { return tensor.owner_; }
  /// Only for a tensor on the host, since a GPU tensor's owner must be a `TrackedMemory`.
  static void set_owner(Tensor& tensor, std::shared_ptr<const void> owner) {
    tensor.owner_ = std::move(owner);
  }
  static void set_lod(Tensor& tensor, const Lod& lod) { tensor.spec_.lod = lod; }

  static Tensor make(void* data, TensorSpec spec, const Strides& strides);
};

/// The elements of a contiguous tensor, which may be on any device.
template <class T>
std::span<T> elements_of(const Tensor& contiguous) {
  return {reinterpret_cast<T*>(TensorInternals::bytes(contiguous)),
          static_cast<std::size_t>(contiguous.elements())};
}

/// The elements in one row of a tensor of rank 1 or more.
inline std::int64_t row_width(const Shape& shape) {
  std::int64_t width = 1;
  for (int axis = 1; axis < shape.rank(); ++axis) width *= shape[axis];
  return width;
}

inline Shape with_rows(Shape shape, std::int64_t rows) {
  shape[0] = rows;
  return shape;
}

/// The number of entries in LoD level 0, or of rows if there is no LoD.
inline std::int64_t item_count(const Tensor& tensor) {
  return tensor.lod().empty() ? tensor.shape()[0] : std::ssize(tensor.lod().offsets(0)) - 1;
}

}  // namespace raglan
