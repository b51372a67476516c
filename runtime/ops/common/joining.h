// Checks for the operators that concatenate or merge tensors.
#pragma once

#include "runtime/ops/common/host.h"

namespace raglan::ops {

inline bool same_except_along(int axis, Shape a, const Shape& b) {
  if (a.rank() != b.rank()) return false;
  a[axis] = b[axis];
  return a == b;
}

inline const Tensor& first_of_nonempty(const TensorList& xs) {
  if (xs.empty()) refuse(StatusCode::invalid_argument, "xs is empty, expected one tensor or more");
  return xs[0];
}

/// Returns the shape of `xs` concatenated along `axis`.
inline Shape joined_shape(const TensorList& xs, int axis) {
  const Tensor& first = xs[0];
  Shape shape = first.shape();
  for (std::size_t k = 1; k < xs.size(); ++k) {
    if (xs[k].dtype() != first.dtype()) {
      refuse(StatusCode::invalid_dtype, "xs[{}] has dtype {}, but xs[0] has {}", k, xs[k].dtype(),
             first.dtype());
    }
    if (!same_except_along(axis, xs[k].shape(), first.shape())) {
      refuse(StatusCode::invalid_shape,
             "xs[{}] has shape {}, but xs[0] has {}, and only dimension {} may differ", k, xs[k].shape(),
             first.shape(), axis);
    }
    if (__builtin_add_overflow(shape[axis], xs[k].shape()[axis], &shape[axis])) {
      refuse(StatusCode::too_large, "the sizes along dimension {} add up to more than int64 holds", axis);
    }
  }
  return checked_shape("the result's shape", shape, first.dtype());
}

inline void check_same_depth(const TensorList& xs) {
  for (std::size_t k = 1; k < xs.size(); ++k) {
    if (xs[k].lod().depth() != xs[0].lod().depth()) {
      refuse(StatusCode::invalid_lod, "xs[{}] has {} LoD level{s}, but xs[0] has {}", k, xs[k].lod().depth(),
             xs[0].lod().depth());
    }
  }
}

}  // namespace raglan::ops
