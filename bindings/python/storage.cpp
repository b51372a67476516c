#include "bindings/python/storage.h"

#include "bindings/python/callbacks.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/device/tracked_memory.h"

namespace raglan::python {
namespace {

/// A tensor's owner is a `shared_ptr<const void>`, which hides the type that it points to. This struct is
/// stored as the deleter instead, where `std::get_deleter` can find it again.
struct GuardedMemory {
  std::shared_ptr<const void> memory;
  std::shared_ptr<PyObject> storage;

  void operator()(const void* /*null*/) const {}
};

nb::handle storage_of(const Tensor& tensor) {
  const gpu::TrackedMemory* const on_gpu = is_gpu(tensor.device()) ? gpu::TrackedMemory::of(tensor) : nullptr;
  const auto* const guarded_memory =
      std::get_deleter<GuardedMemory>(on_gpu != nullptr ? on_gpu->owner() : TensorInternals::owner(tensor));
  return guarded_memory != nullptr ? guarded_memory->storage.get() : nullptr;
}

}  // namespace

std::shared_ptr<const void> with_storage(std::shared_ptr<const void> memory, nb::handle storage) {
  return {nullptr, GuardedMemory{std::move(memory), retain(storage)}};
}

void check_storage(std::string_view name, const Tensor& tensor) {
  if (const nb::handle storage = storage_of(tensor)) call_python(storage.attr("check"), to_python(name));
}

void make_non_resizable(const Tensor& tensor) {
  if (const nb::handle storage = storage_of(tensor)) call_python(storage.attr("make_non_resizable"));
}

}  // namespace raglan::python
