#include "host/concat.h"

#include "runtime/kernels/copy/copy.h"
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

}  // namespace

TensorSpec plan(const ConcatArgs& args) {
  const TensorList& xs = args.xs;
  const int axis = checked_axis("axis", args.axis, first_of_nonempty(xs).rank());
  const Shape shape = joined_shape(xs, axis);
  return {xs[0].dtype(), shape, axis == 0 ? joined_lod(xs) : shared_lod(xs)};
}

void run(const Context& context, const ConcatArgs& args, const Tensor& out) {
  const int axis = checked_axis("axis", args.axis, out.rank());
  std::int64_t start = 0;
  for (const Tensor& x : args.xs) {
    copy_elements(
        context, x,
        TensorInternals::view(out, x.spec(), TensorInternals::strides(out), start * out.strides()[axis]));
    start += x.shape()[axis];
  }
}

}  // namespace raglan::ops
