#include "bindings/python/capsules.h"

#include <bit>

#include "bindings/dlpack.h"
#include "bindings/python/devices.h"
#include "bindings/python/module.h"
#include "bindings/python/storage.h"
#include "runtime/device/tracked_memory.h"

namespace raglan::python {
namespace {

template <class Managed>
constexpr bool is_versioned = std::is_same_v<Managed, DLManagedTensorVersioned>;

/// By DLPack's convention, the consumer that takes ownership of the tensor renames the capsule to "used_...".
template <class Managed>
constexpr const char* capsule_name = is_versioned<Managed> ? "dltensor_versioned" : "dltensor";
template <class Managed>
constexpr const char* used_capsule_name = is_versioned<Managed> ? "used_dltensor_versioned" : "used_dltensor";

template <class Managed>
Managed* unconsumed_tensor(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, capsule_name<Managed>) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, capsule_name<Managed>));
}

template <class Managed>
Tensor consume(const Argument& capsule, Managed* managed, nb::handle storage) {
  bool read_only = false;  // NOLINT(misc-const-correctness)
  if constexpr (is_versioned<Managed>) {
    dlpack::check_version(capsule.name, *managed);
    read_only = dlpack::is_read_only(*managed);
  }
  PyCapsule_SetName(capsule.object.ptr(), used_capsule_name<Managed>);
  std::shared_ptr<const void> owner = dlpack::Owned<Managed>(managed);
  const DLDevice where = managed->dl_tensor.device;
  owner = with_current_stream(dlpack::device_for(capsule.name, where.device_type, where.device_id), owner);
  if (!storage.is_none()) owner = with_storage(owner, storage);
  return dlpack::view_of(capsule.name, managed->dl_tensor, owner, read_only);
}

Tensor consume(const Argument& capsule, nb::handle storage) {
  PyObject* const object = capsule.object.ptr();
  if (auto* managed = unconsumed_tensor<DLManagedTensorVersioned>(object)) {
    return consume(capsule, managed, storage);
  }
  if (auto* managed = unconsumed_tensor<DLManagedTensor>(object)) return consume(capsule, managed, storage);
  refuse_type(capsule, "a DLPack capsule that has not been used");
}

Tensor from_capsule(nb::handle name, nb::handle capsule, bool same_stream, nb::handle storage) {
  Tensor tensor = consume({from_python<std::string>({"name", name}), capsule}, storage);
  if (tensor.device() != Device()) {
    gpu::TrackedMemory::of(tensor)->record_import(gpu::Queue::of(context_on(tensor.device())), same_stream);
  }
  return tensor;
}

template <class Managed>
nb::object make_capsule(const Tensor& tensor) {
  dlpack::Owned<Managed> managed(dlpack::share<Managed>(tensor));
  nb::object capsule = nb::steal(PyCapsule_New(managed.get(), capsule_name<Managed>, [](PyObject* self) {
    const dlpack::Owned<Managed> unused(unconsumed_tensor<Managed>(self));
  }));
  if (!capsule) throw nb::python_error();
  std::ignore = managed.release();
  return capsule;
}

nb::object to_capsule(const Tensor& tensor, bool versioned) {
  if (versioned) return make_capsule<DLManagedTensorVersioned>(tensor);
  if (tensor.is_read_only()) {
    throw nb::buffer_error("the tensor is read-only, which DLPack cannot say before version 1");
  }
  return make_capsule<DLManagedTensor>(tensor);
}

/// Makes the consumer's stream wait for ours, as DLPack requires. A `stream` of -1 asks for no wait, and
/// `None` means the legacy default stream.
void sync_consumer_stream(const Tensor& tensor, nb::handle stream) {
  const std::int64_t number = stream.is_none() ? 1 : from_python<std::int64_t>({"stream", stream});
  if (number == 0 || number < -1) {
    throw nb::buffer_error("stream is ambiguous; give 1 or 2 for a default stream, or -1");
  }
  gpu::TrackedMemory* const memory = gpu::TrackedMemory::of(tensor);
  if (memory == nullptr) return;
  const Context context = context_on(tensor.device());
  const WithoutGil released;
  gpu::require_valid(context, tensor);
  std::optional<gpu::Stream> consumer_stream;
  if (number != -1) consumer_stream = number == 1 ? nullptr : std::bit_cast<void*>(number);
  memory->record_export(consumer_stream);
}

/// PyTorch ignores DLPack's read-only flag, and the protocol has no way to ask a consumer whether it obeys.
bool is_called_by_pytorch() {
  PyObject* const globals = PyEval_GetGlobals();
  const nb::handle module = globals != nullptr ? PyDict_GetItemString(globals, "__name__") : nullptr;
  return module && std::string_view(nb::str(module).c_str()).starts_with("torch.");
}

}  // namespace

nb::tuple dlpack_device(Device device) {
  const DLDevice described = dlpack::describe(device);
  return nb::make_tuple(static_cast<int>(described.device_type), described.device_id);
}

nb::object to_dlpack(const Tensor& source, nb::handle stream, nb::handle max_version, nb::handle dl_device,
                     nb::handle copy) {
  const bool same_device = dl_device.is_none() || dl_device.equal(dlpack_device(source.device()));
  if (!same_device && (!dl_device.equal(dlpack_device({})) || copy.is(Py_False))) {
    throw nb::buffer_error(
        format("the tensor is on {}, and can only be copied to the CPU", source.device()).c_str());
  }
  check_storage("the tensor", source);
  const bool must_copy = copy.is_none() ? source.is_read_only() && is_called_by_pytorch() : copy.is(Py_True);
  const Tensor tensor = !same_device ? move_to_device({}, source) : must_copy ? clone(source) : source;
  if (tensor.device().kind == DeviceKind::opencl) {
    throw nb::buffer_error("OpenCL's memory cannot be shared; use to('cpu')");
  }
  if (tensor.device().kind == DeviceKind::cuda) {
    sync_consumer_stream(tensor, stream);
  } else if (!stream.is_none()) {
    throw nb::buffer_error("a tensor on the CPU has no stream");
  }
  return to_capsule(tensor, !max_version.is_none() && nb::cast<int>(max_version[0]) >= 1);
}

void add_capsules(nb::module_& module) {
  module.def("from_capsule", from_capsule, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace raglan::python
