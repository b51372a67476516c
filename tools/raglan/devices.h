#pragma once

#include <raglan/context.h>

#include <iosfwd>

#include "tools/raglan/command_line.h"

namespace raglan::tool {

/// `raglan devices`: prints a line for each device, and the reason for each kind of device that is missing.
void list_devices(std::ostream& out);

void add_device_option(CLI::App& app, Device& device);

/// Throws `Error` if the device is not available.
Context context_on(Device device);

}  // namespace raglan::tool
