#include "bindings/python/devices.h"

#include <bit>
#include <map>

#include "bindings/python/borrowed_threads.h"
#include "bindings/python/callbacks.h"
#include "bindings/python/module.h"
#include "bindings/python/recycling_allocator.h"
#include "bindings/python/storage.h"
#include "runtime/core/context_internals.h"
#include "runtime/device/tracked_memory.h"

namespace raglan::python {
namespace {

struct StreamInUse {
  std::optional<Context> context;     ///< Empty once the stream's `with` block has ended.
  std::shared_ptr<Allocator> memory;  ///< Outlives the context, so that cached memory is reused.
};

auto& gpu_streams() {
  static auto* const streams = new std::map<std::tuple<DeviceKind, int, std::uintptr_t>, StreamInUse>();
  return *streams;
}

std::vector<Device> gpus_in_use() {
  std::vector<Device> all;
  for (const auto& [key, stream] : gpu_streams()) all.push_back({std::get<0>(key), std::get<1>(key)});
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

/// Drops the contexts of a stream whose `with` block has ended, so that its owner may destroy it. The library
/// never uses a stream that has no contexts left.
void release_stream(std::uintptr_t handle) {
  for (auto& [key, stream] : gpu_streams()) {
    if (std::get<2>(key) == handle && handle != 0) stream.context.reset();
  }
}

void synchronize(nb::handle device) {
  const std::vector<Device> devices =
      device.is_none() ? gpus_in_use() : std::vector{from_python<Device>({"device", device})};
  for (const Device each : devices) {
    const Context context = context_on(each);
    const WithoutGil released;
    context.synchronize().throw_if_error();
  }
}

void release_cached_memory() {
  const std::vector<Device> devices = gpus_in_use();
  const WithoutGil released;
  for (const Device device : devices) gpu::release_cached(device);
  RecyclingAllocator::shared()->release();
}

nb::list list_devices() {
  nb::list all;
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::cuda, DeviceKind::opencl}) {
    const auto found = devices(kind);
    for (const auto& [device, name, bytes] : found ? *found : std::vector<DeviceInfo>()) {
      all.append(nb::make_tuple(to_python(to_string(device)), to_python(name), bytes));
    }
  }
  return all;
}

}  // namespace

template <>
Device from_python(const Argument& argument) {
  return without_subject(device_named(nb::str(argument.object).c_str()));
}

Context& cpu_context() {
  // This is never deleted, because threads may still be in a call at exit.
  static auto* const context = new Context(Context::shared());
  return *context;
}

Context context_on(Device device) {
  if (!is_gpu(device)) return borrowed_context() != nullptr ? *borrowed_context() : cpu_context();
  const std::uintptr_t stream =
      device.kind == DeviceKind::cuda ? callbacks().current_stream(device.index) : 0;
  const std::tuple key(device.kind, device.index, stream);
  if (const auto known = gpu_streams().find(key); known != gpu_streams().end()) {
    const std::optional<Context>& context = known->second.context;
    if (context && context->thread_pool() == cpu_context().thread_pool()) return *context;
  }
  Context created = without_subject(Context::make({.device = device,
                                                   .stream = std::bit_cast<void*>(stream),
                                                   .thread_pool = cpu_context().thread_pool()}));
  gpu_streams().insert_or_assign(key, StreamInUse{created, created.allocator()});
  return created;
}

std::shared_ptr<const void> with_current_stream(Device device, std::shared_ptr<const void> owner) {
  if (device.kind != DeviceKind::cuda) return owner;
  const nb::object stream = callbacks().current_stream_object(device.index);
  return {nullptr, [stream = retain(stream), owner = std::move(owner)](const void* /*null*/) {}};
}

void finish_if_shared(const Tensor& out) {
  gpu::TrackedMemory* const memory = is_gpu(out.device()) ? gpu::TrackedMemory::of(out) : nullptr;
  if (memory == nullptr || !memory->is_shared()) return;
  const Context context = context_on(out.device());
  const WithoutGil released;
  gpu::require_valid(context, out);
  if (memory->is_shared_outside(gpu::Queue::of(context))) gpu::wait(context);
}

Tensor move_to_device(Device device, Tensor tensor) {
  check_storage("the tensor", tensor);
  if (tensor.device() == device) return tensor;
  const Context source = context_on(tensor.device());
  const Context target = context_on(device);
  const WithoutGil released;
  return tensor.to_host(source).value().to_device(target).value();
}

Tensor clone(const Tensor& shared) {
  // Copy the handle, because another thread may assign it a new LoD while the GIL is released.
  const Tensor tensor = shared;  // NOLINT(performance-unnecessary-copy-initialization)
  check_storage("the tensor", tensor);
  const Context context = context_on(tensor.device());
  const WithoutGil released;
  return tensor.clone(context).value();
}

void add_devices(nb::module_& module) {
  module.def("list_devices", list_devices).def("release_stream", release_stream);
  module.def("device_name",
             [](nb::handle device) { return to_python(to_string(from_python<Device>({"device", device}))); });
  module.def("synchronize", synchronize, nb::arg("device") = nb::none(),
             R"(Waits for the current stream of `device`, or of each GPU in use.

It raises the first error that a kernel has found there since the last wait, such as an id outside its table.)");
  module.def(
      "release_cached_memory", release_cached_memory,
      "Frees the memory that is cached from freed tensors: on the GPUs, and for `raglan.torch` on the CPU.");
}

}  // namespace raglan::python
