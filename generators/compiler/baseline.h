// Schedules a kernel with one of Halide's autoschedulers, as a baseline for Raglan's own schedule. An
// autoscheduler needs estimates of the sizes, which the tuner gets by first running a build of the kernel
// that records them.
#pragma once

#include "generators/compiler/options.h"

namespace raglan::gen {

/// Sets `scheduling.autoschedule_with`, if the estimates show that the variant `symbol` was called.
void autoschedule(Scheduling& scheduling, const std::string& symbol, const CompileOptions& options);

}  // namespace raglan::gen
