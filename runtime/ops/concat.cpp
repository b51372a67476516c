#include "host/concat.h"

#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/row_moves/short_runs.h"
#include "runtime/ops/common/joining.h"

namespace raglan::ops {
namespace {

Lod joined_lod(const TensorList& xs) {
  check_same_depth(xs);
  LodBuilder lod(xs[0].lod().depth());
  for (const Tensor& x : xs) lod.append(x.lod(), 0, 0, item_count(x));
  return std::move(lod).finish();
}

Lod shared_lod(const TensorList& xs) {
  std::size_t first = 0;
  for (std::size_t k = 1; k < xs.size(); ++k) {
    if (xs[first].lod().empty()) first = k;
    if (!xs[k].lod().empty() && xs[k].lod() != xs[first].lod()) {
      refuse(StatusCode::invalid_lod, "xs[{}] and xs[{}] have different LoDs, expected the same one or none",
             first, k);
    }
  }
  return xs[first].lod();
}

/// Views a contiguous tensor as a matrix whose columns are its dimensions from `axis` on.
Rows flattened_at(const Tensor& x, int axis) {
  Rows rows{TensorInternals::bytes(x), x.dtype(), 1, 1};
  for (int i = 0; i < x.rank(); ++i) (i < axis ? rows.count : rows.width) *= x.shape()[i];
  return rows;
}

/// Writing each row of the result whole is faster than making a pass over the result for each input, unless
/// the inputs' rows are on average narrower than a vector.
bool joins_row_by_row(const Context& context, const TensorList& xs, int axis, const Tensor& out) {
  const Rows result = flattened_at(out, axis);
  return out.is_contiguous() && std::ranges::all_of(xs, &Tensor::is_contiguous) &&
         result.row_bytes() >= std::ssize(xs) * Cursor::vector_bytes &&
         are_short_runs(context, result, result.count * std::ssize(xs));
}

void join_rows(const Context& context, const TensorList& xs, int axis, Rows result) {
  std::vector<std::pair<Cursor, std::int64_t>> inputs;
  for (const Tensor& x : xs) {
    inputs.emplace_back(Cursor(flattened_at(x, axis)), flattened_at(x, axis).row_bytes());
  }
  split_entries(context, result, result.count, std::identity(), [&](std::int64_t first, std::int64_t last) {
    const std::span each = inputs;
    Cursor to(result.slice(first, last));
    for (std::int64_t row = first; row < last; ++row) {
      for (const auto& [whole, row_bytes] : each) {
        Cursor from(whole.next + row * row_bytes, whole.end);
        to.append(from, row_bytes);
      }
    }
  });
}

}  // namespace

TensorSpec plan(const ConcatArgs& args) {
  const TensorList& xs = args.xs;
  const int axis = checked_axis("axis", args.axis, first_of_nonempty(xs).rank());
  check_negative_axis_is_dense(xs[0], args.axis, "sequence_concat");
  const Shape shape = joined_shape(xs, axis);
  return {xs[0].dtype(), shape, axis == 0 ? joined_lod(xs) : shared_lod(xs)};
}

void run(const Context& context, const ConcatArgs& args, const Tensor& out) {
  const int axis = checked_axis("axis", args.axis, out.rank());
  if (joins_row_by_row(context, args.xs, axis, out)) {
    join_rows(context, args.xs, axis, flattened_at(out, axis));
    return;
  }
  std::int64_t start = 0;
  for (const Tensor& x : args.xs) {
    copy_elements(
        context, x,
        TensorInternals::view(out, x.spec(), TensorInternals::strides(out), start * out.strides()[axis]));
    start += x.shape()[axis];
  }
}

}  // namespace raglan::ops
