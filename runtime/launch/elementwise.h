#pragma once

#include <array>
#include <cstdint>

#include "runtime/launch/loop_nest.h"

namespace raglan {

/// (x, y, three constants, in place, out)
using ElementwiseKernel = Kernel<halide_buffer_t*, halide_buffer_t*, std::uint64_t, std::uint64_t,
                                 std::uint64_t, bool, halide_buffer_t*>;

/// The bits of the numbers that a formula reads with `Operands::constant`.
using Constants = std::array<std::uint64_t, 3>;

// These take any strides and any size. `out` may be exactly an operand.
void map_elements(Threads threads, ElementwiseKernel kernel, const Tensor& x, const Tensor& out,
                  const Constants& constants = {});
void map_elements(Threads threads, ElementwiseKernel kernel, Aligned x, Aligned y, const Tensor& out);

}  // namespace raglan
