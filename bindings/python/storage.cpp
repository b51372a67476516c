#include "bindings/python/storage.h"

#include "runtime/core/context_internals.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/gpu/tracked_memory.h"

namespace raglan::python {
namespace {

/// A tensor's owner is a `shared_ptr<const void>`, so this is stored as its deleter, for `std::get_deleter`.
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

void forbid_resize(const Tensor& tensor) {
  if (const nb::handle storage = storage_of(tensor)) Helper{storage.attr("forbid_resize")}();
}

}  // namespace raglan::python
