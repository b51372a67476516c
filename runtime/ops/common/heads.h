// For operators on tensors of shape [rows, heads, head size], which may be slices of joined projections.
#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan::ops {

/// Returns `tensor` if each of its rows is contiguous, and otherwise a copy.
inline Tensor with_contiguous_rows(const Context& context, const Tensor& tensor) {
  const Shape& shape = tensor.shape();
  const auto& strides = tensor.strides();
  const bool has_only_gaps = strides[2] == 1 && (strides[1] == shape[2] || shape[1] == 1) &&
                             strides[0] >= 0 && strides[0] <= max_extent;
  return has_only_gaps || tensor.is_contiguous() ? tensor
                                                 : contiguous_copy(context, context.workspace(), tensor);
}

}  // namespace raglan::ops
