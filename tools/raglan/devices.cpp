#include "tools/raglan/devices.h"

#include <iomanip>
#include <ostream>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::tool {

void list_devices(std::ostream& out) {
  constexpr int name_width = 10;
  for (const char* kind : {"cpu", "cuda", "opencl"}) {
    const auto found = devices(device_named(kind)->kind);
    if (!found) {
      out << std::left << std::setw(name_width) << kind << "none: " << printable(cause_of(found.status()))
          << '\n';
      continue;
    }
    for (const auto& [device, name, bytes] : *found) {
      out << std::left << std::setw(name_width) << to_string(device) << printable(name) << ", " << std::fixed
          << std::setprecision(1) << static_cast<double>(bytes) / (1 << 30) << " GiB\n";
    }
  }
}

void add_device_option(CLI::App& app, Device& device) {
  const auto read = [&device](const std::string& name) {
    const Result<Device> named = device_named(name);
    if (!named) throw CLI::ValidationError("--" + std::string(cause_of(named.status())));
    device = *named;
  };
  app.add_option_function<std::string>("--device", read, "Where operators run; `raglan devices` lists them")
      ->type_name("cpu|cuda[:N]|opencl[:N]");
}

Context context_on(Device device) { return without_subject(Context::make({.device = device})); }

}  // namespace raglan::tool
