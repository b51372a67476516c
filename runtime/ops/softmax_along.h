// What `softmax` and `log_softmax` have in common.
#pragma once

#include "runtime/launch/softmax.h"
#include "runtime/ops/along_axis.h"

namespace raglan::ops {

inline TensorSpec plan_softmax(const Tensor& x, std::int64_t axis) {
  checked_axis("axis", axis, std::max(x.rank(), 1));
  return x.spec();
}

inline void softmax_along(const Context& context, Weighing weighing, const Tensor& x, std::int64_t axis,
                          const Tensor& out) {
  const Tensor lines = x.rank() > 0 ? x : TensorInternals::view(x, {x.dtype(), Shape({1})}, {1});
  const AlongAxis along(lines, axis);
  if (along.axis == 0 && !x.lod().empty()) {
    weigh_rows(context, weighing, Rows::of(x), last_level(x.lod()), Rows::of(out));
    return;
  }
  const auto weigh_part = [&](const Context& own, Rows rows, const LodLevel& sequences, Rows /*results*/) {
    std::byte* const first = TensorInternals::bytes(out) + (rows.data - TensorInternals::bytes(x));
    weigh_rows(own, weighing, rows, sequences, {first, rows.dtype, rows.count, rows.width});
  };
  along.for_each_part(context, out, std::cref(weigh_part));
}

}  // namespace raglan::ops
