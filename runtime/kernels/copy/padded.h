#pragma once

#include "runtime/kernels/copy/copy.h"

namespace raglan {

/// A contiguous copy of `x` in the workspace, whose last dimension is padded with zeros to `size`.
inline Tensor padded_copy(const Context& context, const Tensor& x, std::int64_t size) {
  Shape shape = x.shape();
  shape[shape.rank() - 1] = size;
  Tensor padded = TensorInternals::allocate_scratch(context, {x.dtype(), shape});
  if (shape != x.shape()) fill_elements(context, 0, padded);
  copy_elements(context, x,
                TensorInternals::view(padded, {x.dtype(), x.shape()}, TensorInternals::strides(padded)));
  return padded;
}

}  // namespace raglan
