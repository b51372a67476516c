// Tensors to and from DLPack, for the C interface and the Python package.
#pragma once

#include <dlpack/dlpack.h>
#include <raglan/tensor.h>

#include <type_traits>

namespace raglan::dlpack {

Device device_for(std::string_view name, int type, int index);
DLDevice describe(Device device);

/// Refuses a device, dtype or layout that Raglan does not support. `name` is used in the error message.
Tensor view_of(std::string_view name, const DLTensor& given, std::shared_ptr<const void> owner,
               bool read_only);

/// The results point into the argument, which must outlive them.
DLTensor describe(const TensorSpec& spec);
DLTensor describe(const Tensor& tensor);

/// Refuses a tensor that cannot be exported. DLPack cannot report an error later, so this waits for the GPU
/// range checks that the elements depend on.
void check_can_share(const Tensor& tensor);

/// Exports a `DLManagedTensorVersioned` or a `DLManagedTensor`, which keeps the elements alive until its
/// deleter is called.
template <class Managed>
Managed* share(const Tensor& tensor) {
  check_can_share(tensor);
  struct Share {
    Tensor tensor;
    Managed managed;
  };
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the device is set below.
  auto* const made = new Share{tensor, {}};
  Managed& managed = made->managed;
  managed.dl_tensor = describe(made->tensor);
  managed.manager_ctx = made;
  managed.deleter = [](Managed* self) { delete static_cast<Share*>(self->manager_ctx); };
  if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>) {
    // No later feature is used, and some consumers reject a version newer than their own.
    managed.version = {1, 0};
    managed.flags = tensor.is_read_only() ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  }
  return &managed;
}

struct CallDeleter {
  void operator()(auto* managed) const {
    if (managed->deleter != nullptr) managed->deleter(managed);
  }
};

template <class Managed>
using Owned = std::unique_ptr<Managed, CallDeleter>;

/// A tensor that the producer copied counts as read-only too, because writes to the copy would be lost.
inline bool is_read_only(const DLManagedTensorVersioned& managed) {
  return (managed.flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED)) != 0;
}

/// Refuses another major version, whose struct layout differs.
void check_version(std::string_view name, const DLManagedTensorVersioned& managed);

}  // namespace raglan::dlpack
