// What `softmax` and `log_softmax` have in common.
#pragma once

#include "runtime/kernels/softmax/softmax.h"
#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {

inline TensorSpec plan_softmax(const Tensor& x, std::int64_t axis) {
  checked_axis("axis", axis, std::max(x.rank(), 1));
  return x.spec();
}

inline void softmax_along(const Context& context, SoftmaxMode mode, const Tensor& x, std::int64_t axis,
                          const Tensor& out) {
  const Tensor lines = x.rank() > 0 ? x : TensorInternals::view(x, {x.dtype(), Shape({1})}, {1});
  const AlongAxis along(lines, axis);
  if (along.axis == 0 && !x.lod().empty()) {
    softmax_rows(context, mode, Rows::of(x), last_level(x.lod()), Rows::of(out));
    return;
  }
  // On a GPU, rows of medium length have a kernel of their own. The general path below gives a shorter row to
  // one thread, and splits a longer one among thread blocks.
  if (is_gpu(context) && along.inner == 1 && along.size > 32 && along.size <= 1 << 17) {
    const auto rows_of = [&](const Tensor& tensor) {
      return Rows{TensorInternals::bytes(tensor), x.dtype(), along.outer, along.size};
    };
    gpu::softmax_last_axis(context, mode, rows_of(x), rows_of(out));
    return;
  }
  const auto softmax_part = [&](const Context& own, Rows rows, const LodLevel& sequences, Rows /*results*/) {
    std::byte* const first = TensorInternals::bytes(out) + (rows.data - TensorInternals::bytes(x));
    softmax_rows(own, mode, rows, sequences, {first, rows.dtype, rows.count, rows.width});
  };
  along.for_each_part(context, out, std::cref(softmax_part));
}

}  // namespace raglan::ops
