#include <raglan/tensor.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/core/device_call.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"

namespace raglan {
namespace {

TensorSpec checked_spec(DType dtype, IntList shape) {
  check_dtype_exists("dtype", dtype);
  return {.dtype = dtype, .shape = checked_shape("shape", shape, dtype)};
}

void check_lod_fits(const Lod& lod, const Shape& shape) {
  if (lod.empty()) return;
  if (shape.rank() == 0) refuse(StatusCode::invalid_lod, "rank 0 has no rows for a LoD to count");
  if (lod.rows() != shape[0]) {
    refuse(StatusCode::invalid_lod,
           "LoD level {}: the offsets end at {} (position {}) but the tensor has {} row{s}", lod.depth() - 1,
           lod.rows(), lod.sequences(), shape[0]);
  }
}

Strides checked_strides(IntList given, const TensorSpec& spec) {
  if (given.empty()) return row_major_strides(spec.shape);
  if (std::ssize(given) != spec.shape.rank()) {
    refuse(StatusCode::invalid_shape, "strides {} do not match shape {}", given, spec.shape);
  }
  // A quarter of the int64 range leaves room for the overlap check to add the spans of two tensors.
  constexpr long double limit = 0x1p61L;
  long double reach = 0;
  Strides strides{};
  for (int axis = 0; axis < spec.shape.rank(); ++axis) {
    strides[axis] = given[axis];
    reach += std::abs(static_cast<long double>(given[axis])) * std::max<std::int64_t>(spec.shape[axis], 1) *
             size_of(spec.dtype);
  }
  if (reach >= limit) refuse(StatusCode::too_large, "strides {} reach past 2^61 bytes", given);
  return strides;
}

/// A new tensor on the context's device, whose bytes `fill` writes.
Tensor filled_on_host(const Context& context, const TensorSpec& spec, const auto& fill) {
  const DeviceCall call(context);
  Tensor tensor = TensorInternals::allocate(context, spec);
  if (!is_gpu(context)) {
    fill(TensorInternals::bytes(tensor));
    return tensor;
  }
  const Tensor staging = TensorInternals::allocate(Context::shared(), spec);
  fill(TensorInternals::bytes(staging));
  gpu::upload(context, TensorInternals::bytes(tensor), staging.data(),
              staging.elements() * size_of(spec.dtype));
  return tensor;
}

}  // namespace

Result<Tensor> Tensor::empty(DType dtype, IntList shape, const Context& context) noexcept {
  return guarded("Tensor::empty",
                 [&] { return TensorInternals::allocate(context, checked_spec(dtype, shape)); });
}

Result<Tensor> Tensor::empty(const TensorSpec& spec, const Context& context) noexcept {
  return guarded("Tensor::empty", [&] {
    check_dtype_exists("dtype", spec.dtype);
    check_lod_fits(spec.lod, spec.shape);
    return TensorInternals::allocate(context, spec);
  });
}

Result<Tensor> Tensor::from_bytes(DType dtype, std::span<const std::byte> bytes, IntList shape,
                                  const Context& context) noexcept {
  return guarded("Tensor::from_values", [&] {
    const TensorSpec spec = checked_spec(dtype, shape);
    if (const std::int64_t count = std::ssize(bytes) / size_of(dtype); count != spec.shape.elements()) {
      refuse(StatusCode::invalid_shape, "it was given {} value{s}, but shape {} holds {}", count, shape,
             spec.shape.elements());
    }
    return filled_on_host(context, spec, [&](std::byte* first) { std::ranges::copy(bytes, first); });
  });
}

Result<Tensor> Tensor::from_sequences(DType dtype, const void* all, std::size_t count, SequenceBytes bytes_of,
                                      IntList row_shape, const Context& context) noexcept {
  return guarded("Tensor::from_sequences", [&] {
    const std::int64_t width = checked_shape("row_shape", row_shape, dtype).elements();
    std::vector<std::int64_t> offsets(count + 1);
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t values = std::ssize(bytes_of(all, i)) / size_of(dtype);
      if (values != 0 && (width == 0 || values % width != 0)) {
        refuse(StatusCode::invalid_shape, "sequence {} has {} value{s}, which is not whole rows of shape {}",
               i, values, row_shape);
      }
      offsets[i + 1] = offsets[i] + (values == 0 ? 0 : values / width);
    }
    std::vector<std::int64_t> shape{offsets.back()};
    shape.insert(shape.end(), row_shape.begin(), row_shape.end());

    return filled_on_host(context, {dtype, Shape(shape), lod_of(std::move(offsets))}, [&](std::byte* next) {
      for (std::size_t i = 0; i < count; ++i) next = std::ranges::copy(bytes_of(all, i), next).out;
    });
  });
}

Result<Tensor> Tensor::view(void* data, DType dtype, IntList shape, const ViewOptions& options) noexcept {
  return guarded("Tensor::view", [&] {
    const TensorSpec spec = checked_spec(dtype, shape);
    Tensor tensor = TensorInternals::make(data, spec, checked_strides(options.strides, spec));
    if (tensor.elements() > 0 && data == nullptr) {
      refuse(StatusCode::invalid_argument, "data is null, but shape {} has elements", shape);
    }
    if (tensor.elements() > 0 && reinterpret_cast<std::uintptr_t>(data) % size_of(dtype) != 0) {
      refuse(StatusCode::invalid_argument, "data is not aligned to the {} bytes of a {}", size_of(dtype),
             dtype);
    }
    if (options.device != Device()) {
      check_device_is_linked(options.device);
      if (tensor.elements() > 0 && !gpu::holds(options.device, data)) {
        refuse(StatusCode::invalid_argument, "data is not in the memory of device {}", options.device);
      }
    }
    tensor.device_ = options.device;
    tensor.owner_ = is_gpu(options.device)
                        ? gpu::tracked(options.owner, tensor.elements() * size_of(dtype), nullptr)
                        : options.owner;
    tensor.read_only_ = options.read_only;
    return tensor;
  });
}

Result<Tensor> Tensor::with_lod(Lod lod) const noexcept {
  return guarded("Tensor::with_lod", [&] {
    check_lod_fits(lod, shape());
    Tensor tensor = *this;
    tensor.spec_.lod = std::move(lod);
    return tensor;
  });
}

Status Tensor::check_span(DType asked, bool writing) const noexcept {
  return guarded(writing ? "Tensor::mutable_values" : "Tensor::values", [&] {
    if (is_gpu(device_)) {
      refuse(StatusCode::invalid_argument, "the tensor is on {}; use to_host() first", device_);
    }
    if (asked != dtype()) refuse(StatusCode::invalid_dtype, "the tensor is {}, not {}", dtype(), asked);
    if (!contiguous_) refuse(StatusCode::invalid_argument, "the tensor is not contiguous; clone() it first");
    if (writing && read_only_) refuse(StatusCode::invalid_argument, "the tensor is read-only");
  });
}

}  // namespace raglan
