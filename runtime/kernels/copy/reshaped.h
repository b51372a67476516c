#pragma once

#include <raglan/tensor.h>

namespace raglan {

/// The elements of `x` in row-major order, under `spec`: a view or, if its strides allow none, a copy.
Tensor reshaped(const Context& context, const Tensor& x, const TensorSpec& spec);

}  // namespace raglan
