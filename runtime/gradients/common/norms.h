// Runs the kernels that work along the last dimension of contiguous tensors.
#pragma once

#include "kernels/l2_normalize_backward.h"
#include "runtime/dispatch/launch.h"
#include "runtime/gradients/common/host.h"
#include "runtime/ops/common/norms.h"

namespace raglan::gradients {

/// Covers the rows of `like` with calls of `call(rows_of)`, in tasks of the size that `kernel` prefers.
/// `rows_of(tensor)` is that task's part of a tensor with the same shape.
void along_rows(const Context& context, const HostKnobs& kernel, const Tensor& like, const auto& call) {
  if (like.elements() == 0) return;
  const Rows all = ops::innermost_rows(like);
  if (all.width > max_extent) {
    refuse(StatusCode::too_large, "a sum runs over {} elements, but the limit is {}", all.width, max_extent);
  }
  for_each_task(
      context, all, grain_of(kernel.task_bytes(), 3 * all.row_bytes()),
      [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
        call([&](const Tensor& tensor) { return ops::innermost_rows(tensor).slice(begin, end).buffer(); });
      });
}

/// The gradient of `gain` times `l2_normalize` of each row.
inline Tensor l2_gradient_of_rows(const Context& context, const Tensor& x, const Tensor& g, double epsilon,
                                  double gain = 1) {
  Tensor out = allocated(context, x.spec());
  const auto kernel = kernels::l2_normalize_backward(x.dtype());
  along_rows(context, kernel, x, [&](const auto& rows_of) {
    run_kernel(context, kernel,
               {.x = rows_of(x), .g = rows_of(g), .epsilon = epsilon, .gain = gain, .out = rows_of(out)});
  });
  return out;
}

}  // namespace raglan::gradients
