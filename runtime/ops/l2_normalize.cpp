#include "host/l2_normalize.h"

#include "kernels/l2_normalize.h"
#include "runtime/launch/copy.h"
#include "runtime/ops/along_axis.h"
#include "runtime/ops/norms.h"

namespace raglan::ops {
namespace {

void normalize_rows(const Context& context, Rows x, double epsilon, Rows out) {
  const auto kernel = kernels::l2_normalize(x.dtype);
  for_each_share(context, x, grain_of(kernel.task_bytes(), 2 * x.row_bytes()),
                 [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                   run_kernel(context, {}, kernel, x.slice(begin, end).buffer(), epsilon,
                              out.slice(begin, end).buffer());
                 });
}

}  // namespace

TensorSpec plan(const L2NormalizeArgs& args) {
  checked_axis("axis", args.axis, args.x.rank());
  check_epsilon(args.epsilon);
  return args.x.spec();
}

void run(const Context& context, const L2NormalizeArgs& args, const Tensor& out) {
  if (out.elements() == 0) return;
  const AlongAxis along(args.x, args.axis);
  const auto axis_last = [&](const Tensor& tensor) {
    return TensorInternals::view(tensor, {out.dtype(), Shape({along.outer, along.inner, along.size})},
                                 {along.size * along.inner, 1, along.inner});
  };
  if (along.inner == 1) {
    normalize_rows(context, innermost_rows(axis_last(args.x)), args.epsilon, innermost_rows(axis_last(out)));
    return;
  }
  const Tensor lines = contiguous_copy(context, context.workspace(), axis_last(args.x));
  normalize_rows(context, innermost_rows(lines), args.epsilon, innermost_rows(lines));
  copy_elements(context, lines, axis_last(out));
}

}  // namespace raglan::ops
