// The GEMM with a bias and an activation that `fc`, `sequence_conv` and `Linear` all run.
#pragma once

#include <raglan/tensor.h>

#include "runtime/kernels/gemm/gemm.h"
#include "runtime/kernels/gemm/low_precision.h"

namespace raglan {

/// Computes out = activation(x * weights + bias). `x` and `out` may have any float dtype and any strides, but
/// the weights and `bias` must already be in the compute dtype.
struct Affine {
  std::int64_t x_width, out_width;
  const std::byte* bias;
  Activation activation;
  // These two are as in `Gemm`.
  std::int64_t second_half = 0;
  const Window* window = nullptr;

  void run(const Context& context, const Tensor& x, const Matrix& weights, const Tensor& out) const;
  void run(const Context& context, const Tensor& x, const LowPrecisionWeights& weights,
           const Tensor& out) const;
};

/// Returns the width of the result of a layer whose weights have that many `columns`.
std::int64_t checked_output_width(const char* name, std::int64_t columns, bool is_gated);

}  // namespace raglan
