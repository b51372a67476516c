// Tensors to and from DLPack, for the C interface and the Python package.
#pragma once

#include <dlpack/dlpack.h>
#include <raglan/tensor.h>

#include <type_traits>

namespace raglan::dlpack {

Device device_for(std::string_view name, int type, int index);
DLDevice describe(Device device);

/// Refuses a device, dtype or layout that the library lacks. `name` is for the refusal.
Tensor view_of(std::string_view name, const DLTensor& given, std::shared_ptr<const void> owner,
               bool read_only);

/// These point into their argument.
DLTensor describe(const TensorSpec& spec);
DLTensor describe(const Tensor& tensor);

/// Another library cannot be told of a late refusal, so this waits for the checks that the elements depend
/// on.
void check_can_share(const Tensor& tensor);

/// A `DLManagedTensorVersioned` or a `DLManagedTensor`, which keeps the elements until its deleter is called.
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
    managed.version = {1, 0};  // Nothing newer is used, and some readers refuse what is newer than they are.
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

/// What is written to a copy would be lost, so that counts too.
inline bool is_read_only(const DLManagedTensorVersioned& managed) {
  return (managed.flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED)) != 0;
}

/// Refuses another major version, whose fields lie elsewhere.
void check_version(std::string_view name, const DLManagedTensorVersioned& managed);

}  // namespace raglan::dlpack
