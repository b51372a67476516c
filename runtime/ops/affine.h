// What `fc`, `sequence_conv` and `Linear` share.
#pragma once

#include <raglan/tensor.h>

#include <optional>

#include "runtime/launch/product.h"

namespace raglan {

inline constexpr int activation_count = static_cast<int>(Activation::gelu) + 1;

}  // namespace raglan

namespace raglan::ops {

/// Refuses a bias that is not `[width]` or `[1, width]`.
void check_bias(const std::optional<Tensor>& bias, std::int64_t width);

/// out = activation(x weights + bias), for any float dtype and strides. `weights` and `bias` are widened
/// already. A row of `x` is its last `x_width` elements.
void run_affine(const Context& context, const Tensor& x, std::int64_t x_width, const Matrix& weights,
                const std::byte* bias, Activation activation, const Tensor& out,
                const Window* window = nullptr);

}  // namespace raglan::ops
