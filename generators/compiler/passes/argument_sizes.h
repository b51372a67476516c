#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Makes `function` call `raglankernel_record_size("SYMBOL ARGUMENT DIMENSION", size)` for each buffer extent
/// and each `int` argument. The tuner passes those sizes to an autoscheduler. Throws if the function has no
/// such argument.
void record_argument_sizes(Halide::Internal::LoweredFunc& function);

}  // namespace raglan::gen
