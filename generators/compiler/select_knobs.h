#pragma once

#include "generators/compiler/options.h"

namespace raglan::gen {

/// Writes the knobs that the kernel's code depends on into NAME.cpu.ini or NAME.gpu.ini, and those that the
/// host reads into NAME.knobs.cpp. Each file changes only if its knobs do, so the build redoes no more than
/// it must.
void select_knobs(const Kernel& kernel, const CompileOptions& options);

}  // namespace raglan::gen
