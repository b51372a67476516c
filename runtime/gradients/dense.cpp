#include "host/dense_gradients.h"
#include "runtime/gradients/common/moves.h"
#include "runtime/gradients/common/sequences.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan::gradients {
namespace {

/// Repeats `g` along the axis that was reduced.
Tensor repeated(const Context& context, const Tensor& g, const auto& args) {
  Shape kept = args.x.shape();
  kept[ops::checked_axis("axis", args.axis, kept.rank())] = 1;
  Tensor out = allocated(context, args.x.spec());
  copy_elements(context, with_shape(context, g, kept), out);
  return out;
}

void to_extreme(const Context& context, PoolType type, const auto& args, auto& pass) {
  if (args.x.elements() == 0) return;
  pass.x_grad = Sequences::along(context, args.x, args.axis).unpooled(pass.out_grad, type, args.x);
}

}  // namespace

void backward(const Context& context, const ops::ReduceSumArgs& args, ReduceSumPass& pass) {
  pass.x_grad = repeated(context, pass.out_grad, args);
}

void backward(const Context& context, const ops::ReduceMeanArgs& args, ReduceMeanPass& pass) {
  const Tensor& g = pass.out_grad;
  const std::int64_t size = args.x.shape()[ops::checked_axis("axis", args.axis, args.x.rank())];
  pass.x_grad = repeated(context, *elementwise_div(g, filled(context, {g.dtype()}, size), {}, context), args);
}

void backward(const Context& context, const ops::ReduceMaxArgs& args, ReduceMaxPass& pass) {
  to_extreme(context, PoolType::max, args, pass);
}

void backward(const Context& context, const ops::ReduceMinArgs& args, ReduceMinPass& pass) {
  to_extreme(context, PoolType::min, args, pass);
}

void backward(const Context& /*context*/, const ops::ConcatArgs& args, ConcatPass& pass) {
  const int axis = ops::checked_axis("axis", args.axis, pass.out_grad.rank());
  TensorList parts;
  for (std::int64_t begin = 0; const Tensor& x : args.xs) {
    parts.push_back(part(pass.out_grad, axis, begin, begin + x.shape()[axis]));
    begin += x.shape()[axis];
  }
  pass.xs_grad = std::move(parts);
}

void backward(const Context& context, const ops::GatherArgs& args, GatherPass& pass) {
  const int axis = ops::checked_axis("axis", args.axis, args.x.rank());
  pass.x_grad = swap_axes(
      scatter_add_to_sources(context, swap_axes(pass.out_grad, 0, axis), args.index, args.x.shape()[axis]), 0,
      axis);
}

}  // namespace raglan::gradients
