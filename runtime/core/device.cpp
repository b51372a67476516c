#include <raglan/device.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan {
namespace {

constexpr std::array<std::string_view, 3> kind_names{"cpu", "cuda", "opencl"};

bool can_exist(Device device) {
  return static_cast<std::size_t>(device.kind) < kind_names.size() && device.index >= 0 &&
         (is_gpu(device) || device.index == 0);
}

DeviceInfo this_cpu() {
  struct sysinfo machine{};
  sysinfo(&machine);
  return {{},
          format("{} thread{s}", Context::shared().threads()),
          static_cast<std::int64_t>(machine.totalram * machine.mem_unit)};
}

}  // namespace

void check_device_is_linked(Device device) {
  if (!can_exist(device)) refuse(StatusCode::invalid_argument, "device is {}, which cannot exist", device);
  if (is_gpu(device) && gpu::open_queue == nullptr) {
    refuse(StatusCode::unsupported, "{} is not available: this program has no GPU code; link Raglan::gpu",
           device);
  }
}

Result<std::vector<DeviceInfo>> devices(DeviceKind kind) noexcept {
  return guarded("devices", [&] {
    check_device_is_linked({kind});
    return kind == DeviceKind::cpu ? std::vector{this_cpu()} : gpu::list_devices(kind);
  });
}

Result<Device> device_named(std::string_view name) noexcept {
  return guarded("device_named", [&] {
    const std::size_t colon = std::min(name.find(':'), name.size());
    Device device{
        static_cast<DeviceKind>(std::ranges::find(kind_names, name.substr(0, colon)) - kind_names.begin())};
    const std::string_view number = colon < name.size() ? name.substr(colon + 1) : "0";
    const auto [end, error] = std::from_chars(number.begin(), number.end(), device.index);
    if (error != std::errc() || end != number.end() || !can_exist(device)) {
      refuse(StatusCode::invalid_argument, "device is {}, expected cpu, cuda, cuda:N, opencl or opencl:N",
             in_quotes(name));
    }
    return device;
  });
}

std::string to_string(Device device) {
  const auto kind = static_cast<std::size_t>(device.kind);
  if (kind >= kind_names.size()) return format("of kind {}", kind);
  return device == Device() ? "cpu" : format("{}:{}", kind_names[kind], device.index);
}

}  // namespace raglan
