#pragma once

#include "generators/compiler/options.h"

namespace raglan::gen {

/// Writes NAME.ISA.o for each instruction set; or NAME.gpu.o, with a copy of its PTX in NAME.gpu/.
void compile(const Kernel& kernel, const CompileOptions& options);

}  // namespace raglan::gen
