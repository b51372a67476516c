#pragma once

#include <raglan/tensor.h>

namespace raglan {

/// Returns the elements of `x`, in row-major order, with the shape and LoD of `spec`. The result is a view if
/// the strides of `x` allow it, and otherwise a copy.
Tensor reshaped(const Context& context, const Tensor& x, const TensorSpec& spec);

}  // namespace raglan
