#pragma once

#include <array>
#include <cstdint>

#include "runtime/launch/forbidden.h"
#include "runtime/launch/loop_nest.h"

namespace raglan {

/// (x, y, three constants, in place, out)
using ElementwiseKernel = TwinKernel<halide_buffer_t*, halide_buffer_t*, std::uint64_t, std::uint64_t,
                                     std::uint64_t, bool, halide_buffer_t*>;

/// The bits of the numbers that a formula reads with `Operands::constant`.
using Constants = std::array<std::uint64_t, 3>;

// These take any strides and any size. `out` may be exactly an operand.
void map_elements(const Context& context, const ElementwiseKernel& kernel, const Tensor& x, const Tensor& out,
                  const Constants& constants = {});
void map_elements(const Context& context, const ElementwiseKernel& kernel, Aligned x, Aligned y,
                  const Tensor& out, const Gate& gate = {});

}  // namespace raglan
