#include "bindings/dlpack.h"

#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"

namespace raglan::dlpack {
namespace {

DLDataType type_of(DType dtype) {
  const DLDataTypeCode code = dtype == DType::bfloat16  ? kDLBfloat
                              : dtype == DType::boolean ? kDLBool
                              : is_unsigned(dtype)      ? kDLUInt
                              : is_float(dtype)         ? kDLFloat
                                                        : kDLInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

std::string name_of(DLDataType type) {
  constexpr std::array kinds{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  if (type.code >= kinds.size() || type.lanes != 1) {
    return format("(code {}, bits {}, lanes {})", type.code, type.bits, type.lanes);
  }
  return format("{}{}", kinds[type.code], type.bits);
}

DType dtype_for(std::string_view name, DLDataType type) {
  for (const DType dtype : all_dtypes) {
    const DLDataType known = type_of(dtype);
    if (known.code == type.code && known.bits == type.bits && known.lanes == type.lanes) return dtype;
  }
  refuse_dtype(name, name_of(type));
}

}  // namespace

Device device_for(std::string_view name, int type, int index) {
  switch (type) {
    case kDLCPU:
    case kDLCUDAHost:
    case kDLROCMHost: return {};
    case kDLCUDA:
    case kDLCUDAManaged: return {DeviceKind::cuda, index};
    case kDLOpenCL: return {DeviceKind::opencl, index};
    default:
      refuse(StatusCode::unsupported,
             "{} has DLPack device type {}, expected the CPU (1), CUDA (2) or OpenCL (4)", name, type);
  }
}

DLDevice describe(Device device) {
  constexpr std::array types{kDLCPU, kDLCUDA, kDLOpenCL};
  return {types.at(static_cast<std::size_t>(device.kind)), device.index};
}

Tensor view_of(std::string_view name, const DLTensor& given, std::shared_ptr<const void> owner,
               bool read_only) {
  const Device device = device_for(name, given.device.device_type, given.device.device_id);
  if (device.kind == DeviceKind::opencl) {
    refuse(StatusCode::unsupported, "{} is on an OpenCL device, whose buffers cannot be viewed", name);
  }
  if (given.ndim < 0 || given.ndim > max_rank) {
    refuse(StatusCode::invalid_shape, "{} has rank {}, expected 0 to {}", name, given.ndim, max_rank);
  }
  if (given.ndim > 0 && given.shape == nullptr) {
    refuse(StatusCode::invalid_argument, "{} has rank {}, but its shape is null", name, given.ndim);
  }
  ViewOptions options{.owner = std::move(owner), .read_only = read_only, .device = device};
  if (given.strides != nullptr) options.strides.assign(given.strides, given.strides + given.ndim);
  std::byte* const data =
      given.data == nullptr ? nullptr : static_cast<std::byte*>(given.data) + given.byte_offset;
  const IntList shape = std::span<const std::int64_t>(given.shape, given.ndim);
  return named(name, Tensor::view(data, dtype_for(name, given.dtype), shape, options));
}

DLTensor describe(const TensorSpec& spec) {
  return {.data = nullptr,
          .device = {kDLCPU, 0},
          .ndim = spec.shape.rank(),
          .dtype = type_of(spec.dtype),
          .shape = const_cast<std::int64_t*>(spec.shape.begin()),
          .strides = nullptr,
          .byte_offset = 0};
}

DLTensor describe(const Tensor& tensor) {
  DLTensor described = describe(tensor.spec());
  described.data = tensor.device().kind == DeviceKind::opencl ? nullptr : TensorInternals::bytes(tensor);
  described.device = describe(tensor.device());
  described.strides = const_cast<std::int64_t*>(tensor.strides().data());
  return described;
}

void check_can_share(const Tensor& tensor) {
  if (tensor.device().kind == DeviceKind::opencl) {
    refuse(StatusCode::unsupported, "the tensor is on {}, whose memory cannot be shared", tensor.device());
  }
  // Destroying a stream's last context waits for the device, so a context is made only if it is needed.
  if (is_gpu(tensor.device()) && gpu::has_pending_checks(tensor)) {
    gpu::require_valid(*Context::make({.device = tensor.device()}), tensor);
  }
}

void check_version(std::string_view name, const DLManagedTensorVersioned& managed) {
  if (managed.version.major != DLPACK_MAJOR_VERSION) {
    refuse(StatusCode::unsupported, "{} has DLPack version {}, expected 1", name, managed.version.major);
  }
}

}  // namespace raglan::dlpack
