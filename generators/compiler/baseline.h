// Lets one of Halide's autoschedulers compete with Raglan's schedule. It needs to know the sizes, so a first
// build of the kernel reports them.
#pragma once

#include "generators/compiler/options.h"

namespace raglan::gen {

/// Sets `scheduling.instead`, if the estimates show that the variant `symbol` was called.
void autoschedule(Scheduling& scheduling, const std::string& symbol, const CompileOptions& options);

}  // namespace raglan::gen
