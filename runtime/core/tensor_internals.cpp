#include "runtime/core/tensor_internals.h"

#include <algorithm>
#include <utility>

#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/memory.h"
#include "runtime/core/refuse.h"

namespace raglan {
namespace {

[[noreturn]] void refuse_rank(std::string_view name, IntList sizes) {
  refuse(StatusCode::invalid_shape, "{} has rank {}, but the limit is {}", name, sizes.size(), max_rank);
}

}  // namespace

Shape::Shape(IntList sizes) : rank_(static_cast<int>(sizes.size())) {
  if (sizes.size() > max_rank) refuse_rank("shape", sizes);
  std::ranges::copy(sizes, sizes_.begin());
}

Shape checked_shape(std::string_view name, IntList sizes, DType dtype) {
  if (sizes.size() > max_rank) refuse_rank(name, sizes);
  // Zeros count as ones, so that the strides of an empty tensor cannot overflow either.
  std::int64_t bytes = size_of(dtype);
  for (const std::int64_t size : sizes) {
    if (size < 0) refuse(StatusCode::invalid_shape, "{} {} has a negative size", name, sizes);
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(size, 1), &bytes)) {
      refuse(StatusCode::too_large, "{} {} of {} is more than 2^63 bytes", name, sizes, dtype);
    }
  }
  return Shape(sizes);
}

void check_dtype_exists(std::string_view name, DType dtype) {
  if (static_cast<std::size_t>(dtype) >= all_dtypes.size()) {
    refuse(StatusCode::invalid_dtype, "{} is {}, which is not a DType", name, static_cast<int>(dtype));
  }
}

std::string dtype_names() {
  std::string known;
  for (const DType dtype : all_dtypes) known += format(known.empty() ? "{}" : ", {}", dtype);
  return known;
}

void refuse_dtype(std::string_view name, std::string_view found) {
  refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected one of {}", name, found, dtype_names());
}

void refuse_device(std::string_view name, const Tensor& tensor, const Context& context) {
  refuse(StatusCode::invalid_argument,
         "{} is on device {}, but the call runs on {}; nothing is copied unasked", name, tensor.device(),
         context.device());
}

Strides row_major_strides(const Shape& shape) {
  Strides strides{};
  std::int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

Tensor TensorInternals::make(void* data, TensorSpec spec, const Strides& strides) {
  Tensor tensor;
  tensor.data_ = data;
  tensor.spec_ = std::move(spec);
  tensor.strides_ = strides;
  tensor.elements_ = 1;
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    const std::int64_t size = tensor.shape()[axis];
    if (size > 1 && strides[axis] != tensor.elements_) tensor.contiguous_ = false;
    tensor.elements_ *= size;
  }
  if (tensor.elements_ == 0) tensor.contiguous_ = true;
  return tensor;
}

Tensor TensorInternals::borrow(const void* data, TensorSpec spec) {
  Tensor tensor;
  tensor.data_ = const_cast<void*>(data);
  tensor.spec_ = std::move(spec);
  tensor.strides_ = row_major_strides(tensor.shape());
  tensor.elements_ = tensor.shape().elements();
  return tensor;
}

Tensor TensorInternals::allocate(const Context& context, const std::shared_ptr<Allocator>& allocator,
                                 const TensorSpec& spec) {
  checked_shape("shape", spec.shape, spec.dtype);
  Tensor tensor = borrow(nullptr, spec);
  tensor.device_ = context.device();
  if (tensor.elements() > 0) {
    const std::size_t bytes = tensor.elements() * size_of(spec.dtype);
    const auto block = std::make_shared<const Block>(allocator, bytes);
    tensor.data_ = block->data();
    tensor.owner_ = is_gpu(context) ? gpu::tracked(block, bytes, &context) : block;
  }
  return tensor;
}

Tensor TensorInternals::view(const Tensor& base, TensorSpec spec, const Strides& strides,
                             std::int64_t offset) {
  Tensor tensor = make(base.data_, std::move(spec), strides);
  if (tensor.elements() > 0) tensor.data_ = bytes(base) + offset * size_of(base.dtype());
  tensor.owner_ = base.owner_;
  tensor.device_ = base.device_;
  tensor.read_only_ = base.read_only_;
  return tensor;
}

// NOLINTNEXTLINE(bugprone-exception-escape): rank 1 is never refused.
Tensor::Tensor() noexcept : spec_{.shape = Shape({0})}, strides_{1} {}

}  // namespace raglan
