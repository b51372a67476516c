#include "host/sorting_gradients.h"
#include "runtime/gradients/common/moves.h"
#include "runtime/gradients/common/sequences.h"

namespace raglan::gradients {

void backward(const Context& context, const ops::SequenceSortArgs& args, SequenceSortPass& pass) {
  pass.x_grad = sequence_gather_grad(context, pass.out_grad, args.x, pass.index);
}

void backward(const Context& context, const ops::SequenceTopKArgs& args, SequenceTopKPass& pass) {
  pass.x_grad = sequence_gather_grad(context, pass.out_grad, args.x, pass.index);
}

void backward(const Context& context, const ops::TopKArgs& args, TopKPass& pass) {
  if (pass.out_grad.elements() == 0) return;
  const int axis = ops::checked_axis("axis", args.axis, args.x.rank());
  const int last = args.x.rank() - 1;
  const std::int64_t slices = args.x.elements() / args.x.shape()[axis];
  const auto as_sequences = [&](const Tensor& tensor) {
    return with_shape(context, swap_axes(tensor, axis, last), {tensor.elements()},
                      uniform_lod(slices, tensor.shape()[axis]));
  };
  const Tensor like = TensorInternals::borrow(
      nullptr, {args.x.dtype(), Shape({args.x.elements()}), uniform_lod(slices, args.x.shape()[axis])});
  const Tensor flat =
      sequence_gather_grad(context, as_sequences(pass.out_grad), like, as_sequences(pass.index));
  pass.x_grad = swap_axes(with_shape(context, flat, swap_axes(args.x, axis, last).shape()), axis, last);
}

void backward(const Context& context, const ops::ScatterPoolArgs& args, ScatterPoolPass& pass) {
  const Tensor index = with_shape(context, args.index, {args.index.elements()});
  if (args.pool_type == PoolType::sum) {
    pass.x_grad = without_subject(gather(pass.out_grad, index, {}, context));
    return;
  }
  const Tensor wide_index = *cast(index, DType::int64, context);
  const Tensor order = *cast(without_subject(group_by(wide_index, {.groups = args.groups}, context)).out,
                             DType::int32, context);
  const bool reads_x = args.pool_type == PoolType::max || args.pool_type == PoolType::min;
  const Tensor grouped = with_lod(reads_x ? rows_at(context, args.x, order) : args.x, order.lod());
  const Tensor in_groups = Sequences(context, grouped).unpooled(pass.out_grad, args.pool_type, grouped);
  pass.x_grad = scatter_to_sources(context, in_groups, order, args.x.shape()[0]);
}

}  // namespace raglan::gradients
