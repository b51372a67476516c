// What `fc`, `sequence_conv` and `Linear` share.
#pragma once

#include <raglan/tensor.h>

#include "runtime/kernels/gemm/gemm.h"

namespace raglan {

/// out = activation(x weights + bias), for any float dtype and strides. `weights` and `bias` are widened
/// already. A row of `x` is its last `x_width` elements.
void run_affine(const Context& context, const Tensor& x, std::int64_t x_width, const Matrix& weights,
                const std::byte* bias, Activation activation, const Tensor& out,
                const Window* window = nullptr);

}  // namespace raglan
