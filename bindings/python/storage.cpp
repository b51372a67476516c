#include "bindings/python/storage.h"

#include "runtime/core/context_internals.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/gpu/tracked_memory.h"

namespace raglan::python {
namespace {

/// An owner has no type, but its deleter does. So this is kept as a deleter, where it can be found again.
struct Watched {
  std::shared_ptr<const void> memory;
  std::shared_ptr<PyObject> storage;

  void operator()(const void* /*null*/) const {}
};

nb::handle storage_of(const Tensor& tensor) {
  const gpu::TrackedMemory* const on_gpu = is_gpu(tensor.device()) ? gpu::TrackedMemory::of(tensor) : nullptr;
  const auto* const watched =
      std::get_deleter<Watched>(on_gpu != nullptr ? on_gpu->owner() : TensorInternals::owner(tensor));
  return watched != nullptr ? watched->storage.get() : nullptr;
}

}  // namespace

std::shared_ptr<const void> with_storage(std::shared_ptr<const void> memory, nb::handle storage) {
  return {nullptr, Watched{std::move(memory), hold(storage)}};
}

void check_storage(std::string_view name, const Tensor& tensor) {
  if (const nb::handle storage = storage_of(tensor)) Helper{storage.attr("check")}(to_python(name));
}

void pin_storage(const Tensor& tensor) {
  if (const nb::handle storage = storage_of(tensor)) Helper{storage.attr("pin")}();
}

}  // namespace raglan::python
