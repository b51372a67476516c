// What `crf_decoding` and `linear_chain_crf` have in common.
#pragma once

#include "runtime/core/columns.h"
#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/ops/common/host.h"

namespace raglan::ops {

inline void check_transition(const Tensor& x, const Tensor& transition) {
  const std::int64_t tags = x.shape()[1];
  if (const Shape expected({tags + 2, tags}); transition.shape() != expected) {
    refuse(StatusCode::invalid_shape, "transition has shape {}, expected {}, as x has {} tag{s}",
           transition.shape(), expected, tags);
  }
}

inline void check_label_for_each_row(const Tensor& x, const Tensor& label) {
  check_column("label", label, x.shape()[0], "row of x");
  check_same_sequences("label", label.lod(), "x", x.lod());
}

inline ErrorFlag check_tags(const Context& context, const char* op, const Tensor& x, const Tensor& label) {
  const auto describe = [](BadElement bad, std::int32_t tags) {
    return format("label holds {} at position {}, but x has {} tag{s}", bad.value, bad.position, tags);
  };
  return check_range(context, label, RangeCheck::outside(op, x.shape()[1], describe));
}

}  // namespace raglan::ops
