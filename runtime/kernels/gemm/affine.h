// The GEMM with a bias and an activation that `fc`, `sequence_conv` and `Linear` all run.
#pragma once

#include <raglan/tensor.h>

#include "runtime/kernels/gemm/gemm.h"

namespace raglan {

/// Computes out = activation(x * weights + bias). `x` and `out` may have any float dtype and any strides, but
/// `weights` and `bias` must already be in the compute dtype. `x` is read as rows of `x_width` elements.
void run_affine(const Context& context, const Tensor& x, std::int64_t x_width, const Matrix& weights,
                const std::byte* bias, Activation activation, const Tensor& out,
                const Window* window = nullptr);

}  // namespace raglan
