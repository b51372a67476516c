#pragma once

#include "generators/compiler/options.h"

namespace raglan::gen {

/// Writes the knobs that the kernel's code depends on into NAME.cpu.knobs or NAME.gpu.knobs, and those that
/// the host reads into NAME.knobs.cpp. A file is rewritten only if its knobs have changed, so the build
/// recompiles no more than it must.
void select_knobs(const Kernel& kernel, const CompileOptions& options);

}  // namespace raglan::gen
