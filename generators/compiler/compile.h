#pragma once

#include "generators/compiler/options.h"

namespace raglan::gen {

/// Writes NAME.ISA.o for each instruction set. For the GPU it writes NAME.gpu.o, and a copy of the PTX in
/// NAME.gpu/.
void compile(const Kernel& kernel, const CompileOptions& options);

}  // namespace raglan::gen
