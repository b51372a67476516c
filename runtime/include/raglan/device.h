#pragma once

#include <raglan/status.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace raglan {

enum class DeviceKind : std::uint8_t { cpu, cuda, opencl };

struct Device {
  DeviceKind kind = DeviceKind::cpu;
  /// For CUDA, the device ordinal. OpenCL devices are numbered across all platforms, GPUs first.
  int index = 0;

  bool operator==(const Device&) const = default;
};

struct DeviceInfo {
  Device device;
  std::string name;
  std::int64_t memory_bytes = 0;
};

/// Lists the devices of one kind, or fails with the reason why there are none. A GPU driver is loaded when
/// its kind of device is first used.
RAGLAN_API Result<std::vector<DeviceInfo>> devices(DeviceKind kind) noexcept;

/// Reads "cpu", "cuda", "cuda:1", "opencl" and so on. The device need not exist.
RAGLAN_API Result<Device> device_named(std::string_view name) noexcept;
/// Returns a name such as "cpu" or "cuda:0".
[[nodiscard]] RAGLAN_API std::string to_string(Device device);

}  // namespace raglan
