// What the norms have in common.
#pragma once

#include "runtime/dispatch/launch.h"
#include "runtime/ops/common/host.h"

namespace raglan::ops {

inline void check_epsilon(double epsilon) {
  if (!(epsilon >= 0)) {
    refuse(StatusCode::invalid_argument, "epsilon is {}, expected 0 or more", Scalar(epsilon));
  }
}

/// Views a contiguous, non-empty tensor as rows of its last dimension.
inline Rows innermost_rows(const Tensor& tensor) {
  const std::int64_t width = tensor.shape()[tensor.rank() - 1];
  return {TensorInternals::bytes(tensor), tensor.dtype(), tensor.elements() / width, width};
}

}  // namespace raglan::ops
