// For kernels whose inputs may be the same memory as their output.
#pragma once

#include <Halide.h>

#include <string>

namespace raglan::gen {

/// Like `select`, but only the chosen side is evaluated. So a buffer that is absent is never read.
Halide::Expr branch(const Halide::Expr& condition, const Halide::Expr& if_true, const Halide::Expr& if_false);

/// Makes the kernel read the buffer `input` through the pointer of `output`, which must be the same memory.
/// Otherwise LLVM assumes that no store changes the input, and may move a load above the store that it needs.
/// Lowering throws if the pipeline does not read `input`.
void read_through_output(const Halide::Pipeline& pipeline, const std::string& input,
                         const Halide::OutputImageParam& output);

}  // namespace raglan::gen
