// The GEMM with a bias and an activation that `fc`, `sequence_conv` and `Linear` all run.
#pragma once

#include <raglan/tensor.h>

#include "runtime/kernels/gemm/gemm.h"
#include "runtime/kernels/gemm/low_precision.h"

namespace raglan {

/// Computes out = activation(x * weights + bias). `x` and `out` may have any float dtype and any strides, but
/// `weights` and `bias` must already be in the compute dtype. `x` is read as rows of `x_width` elements.
void run_affine(const Context& context, const Tensor& x, std::int64_t x_width, const Matrix& weights,
                const std::byte* bias, Activation activation, const Tensor& out,
                const Window* window = nullptr);

/// The same in a lower precision. `out` has rows of `out_width` elements.
void run_affine(const Context& context, const Tensor& x, std::int64_t x_width,
                const LowPrecisionWeights& weights, const std::byte* bias, Activation activation,
                const Tensor& out, std::int64_t out_width);

}  // namespace raglan
