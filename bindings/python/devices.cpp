#include "bindings/python/devices.h"

#include <bit>
#include <map>

#include "bindings/python/module.h"
#include "runtime/core/context_internals.h"

namespace raglan::python {
namespace {

/// They stay, so that each stream keeps its cached memory from call to call.
auto& gpu_contexts() {
  static auto* const contexts = new std::map<std::tuple<DeviceKind, int, std::uintptr_t>, Context>();
  return *contexts;
}

std::vector<Context> contexts_in_use() {
  std::vector<Context> all;
  for (const auto& [key, context] : gpu_contexts()) all.push_back(context);
  return all;
}

void synchronize(nb::handle device) {
  std::vector<Device> devices;
  if (device.is_none()) {
    for (const Context& context : contexts_in_use()) devices.push_back(context.device());
    devices.erase(std::ranges::unique(devices).begin(), devices.end());
  } else {
    devices.push_back(from_python<Device>({"device", device}));
  }
  for (const Device each : devices) {
    const Context context = context_on(each);
    const nb::gil_scoped_release release;
    context.synchronize().throw_if_error();
  }
}

void release_cached_memory() {
  const std::vector<Context> contexts = contexts_in_use();
  const nb::gil_scoped_release release;
  for (const Context& context : contexts) context.release_cached_memory();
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
Device from_python(const Given& given) {
  return without_subject(device_named(nb::str(given.object).c_str()));
}

Context& cpu_context() {
  static auto* const context = new Context(Context::shared());  // Threads may still be in a call at exit.
  return *context;
}

Context context_on(Device device) {
  if (!is_gpu(device)) return cpu_context();
  const std::uintptr_t stream =
      device.kind == DeviceKind::cuda
          ? nb::cast<std::uintptr_t>(helper("raglan._devices", "current_stream")(device.index))
          : 0;
  const std::tuple key(device.kind, device.index, stream);
  const auto known = gpu_contexts().find(key);
  if (known != gpu_contexts().end() && known->second.thread_pool() == cpu_context().thread_pool()) {
    return known->second;
  }
  Context made = without_subject(Context::make({.device = device,
                                                .stream = std::bit_cast<void*>(stream),
                                                .thread_pool = cpu_context().thread_pool()}));
  gpu_contexts().insert_or_assign(key, made);
  return made;
}

Tensor moved_to(Device device, Tensor tensor) {
  if (tensor.device() == device) return tensor;
  const Context source = context_on(tensor.device());
  const Context target = context_on(device);
  const nb::gil_scoped_release release;
  return tensor.to_host(source).value().to_device(target).value();
}

void add_devices(nb::module_& module) {
  module.def("list_devices", list_devices);
  module.def("device_name",
             [](nb::handle device) { return to_python(to_string(from_python<Device>({"device", device}))); });
  module.def("synchronize", synchronize, nb::arg("device") = nb::none(),
             R"(Waits for the current stream of `device`, or of each GPU in use.

It raises the first refusal that a kernel has made there since the last time, such as of an id outside its table.)");
  module.def("release_cached_memory", release_cached_memory,
             "Gives the drivers back the memory that freed tensors have left on the GPUs.");
}

}  // namespace raglan::python
