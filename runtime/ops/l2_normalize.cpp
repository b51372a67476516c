#include "host/l2_normalize.h"

#include "kernels/l2_normalize.h"
#include "runtime/core/ranking.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/row_moves/copy_runs.h"
#include "runtime/ops/common/along_axis.h"
#include "runtime/ops/common/norms.h"

namespace raglan::ops {
namespace {

void normalize_rows(const Context& context, Rows x, double epsilon, Rows out) {
  const auto kernel = kernels::l2_normalize(x.dtype);
  for_each_task(
      context, x, grain_of(kernel.task_bytes(), 2 * x.row_bytes()),
      [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
        run_kernel(
            context, kernel,
            {.x = x.slice(begin, end).buffer(), .epsilon = epsilon, .out = out.slice(begin, end).buffer()});
      });
}

/// `x` and `out` are contiguous, and may be the same.
void normalize_along(const Context& context, const AlongAxis& along, double epsilon, const Tensor& out) {
  const auto axis_last = [&](const Tensor& tensor) {
    return TensorInternals::view(tensor, {out.dtype(), Shape({along.outer, along.inner, along.size})},
                                 {along.size * along.inner, 1, along.inner});
  };
  if (along.inner == 1) {
    normalize_rows(context, innermost_rows(axis_last(along.x)), epsilon, innermost_rows(axis_last(out)));
    return;
  }
  const Tensor lines = contiguous_copy(context, context.workspace(), axis_last(along.x));
  normalize_rows(context, innermost_rows(lines), epsilon, innermost_rows(lines));
  copy_elements(context, lines, axis_last(out));
}

/// After sorting by length, the sequences of each length form a dense tensor. So each sequence's result is
/// bit-identical to normalizing it alone, and a GPU needs a launch for each length rather than for each
/// sequence.
void normalize_sequences(const Context& context, const Tensor& x, double epsilon, const Tensor& out) {
  const RankTable ranked = Ranking::of(x.lod(), x.lod().depth() - 1);
  const std::vector<std::int64_t>& offsets = last_level(x.lod()).offsets;
  Runs runs(context, ranked.size(), &last_level(x.lod()));
  for (const std::int64_t sequence : ranked.indices()) runs.add(offsets[sequence], offsets[sequence + 1]);
  const Tensor sorted = TensorInternals::allocate_scratch(context, x.spec());
  runs.gather(Rows::of(x), Rows::of(sorted));

  const std::int64_t width = row_width(x.shape());
  for (std::int64_t rank = 0, row = 0; row < x.shape()[0];) {
    const std::int64_t length = ranked.lengths()[rank];
    const std::int64_t count = ranked.longer_than(length - 1) - rank;
    const Tensor group = TensorInternals::view(sorted, {x.dtype(), Shape({count, length, width})},
                                               {length * width, width, 1}, row * width);
    normalize_along(context, AlongAxis(group, 1), epsilon, group);
    rank += count;
    row += count * length;
  }
  runs.scatter(Rows::of(sorted), Rows::of(out));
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
  if (along.axis == 0 && !args.x.lod().empty()) {
    normalize_sequences(context, args.x, args.epsilon, out);
  } else {
    normalize_along(context, along, args.epsilon, out);
  }
}

}  // namespace raglan::ops
