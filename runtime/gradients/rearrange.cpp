#include "host/rearrange_gradients.h"
#include "runtime/gradients/common/moves.h"
#include "runtime/ops/common/column_ids.h"

namespace raglan::gradients {
namespace {

/// Views numbers as a column on the host.
Tensor host_column(const std::vector<std::int64_t>& numbers) {
  return TensorInternals::borrow(numbers.data(), {DType::int64, Shape({std::ssize(numbers)})});
}

/// The backward pass of an operator that keeps some rows of `x`. `keep` runs that operator on another tensor.
void for_kept_rows(const Context& context, const Tensor& x, auto& pass, const auto& keep) {
  pass.x_grad = scatter_to_sources(context, pass.out_grad, *keep(row_numbers(context, x)), x.shape()[0]);
}

}  // namespace

void backward(const Context& context, const ops::SequenceFilterArgs& args, SequenceFilterPass& pass) {
  for_kept_rows(context, args.x, pass,
                [&](const Tensor& x) { return sequence_filter(x, args.mask, context); });
}

void backward(const Context& context, const ops::SequenceSliceArgs& args, SequenceSlicePass& pass) {
  for_kept_rows(context, args.x, pass,
                [&](const Tensor& x) { return sequence_slice(x, args.offset, args.length, context); });
}

void backward(const Context& context, const ops::SequenceTruncateArgs& args, SequenceTruncatePass& pass) {
  for_kept_rows(context, args.x, pass, [&](const Tensor& x) {
    return sequence_truncate(x, args.max_length, {.keep = args.keep}, context);
  });
}

void backward(const Context& context, const ops::SequenceGatherArgs& args, SequenceGatherPass& pass) {
  pass.x_grad = sequence_gather_grad(context, pass.out_grad, args.x, args.index);
}

void backward(const Context& context, const ops::SequenceExpandArgs& args, SequenceExpandPass& pass) {
  if (!pass.x_grad) return;
  const Tensor sources =
      *sequence_expand(row_numbers(context, args.x), args.y, {.ref_level = args.ref_level}, context);
  pass.x_grad = scatter_add_to_sources(context, pass.out_grad, sources, args.x.shape()[0]);
}

void backward(const Context& context, const ops::SequenceExpandAsArgs& /*args*/, SequenceExpandAsPass& pass) {
  if (pass.x_grad) pass.x_grad = *sequence_pool(pass.out_grad, PoolType::sum, {}, context);
}

void backward(const Context& context, const ops::SequenceReverseArgs& /*args*/, SequenceReversePass& pass) {
  pass.x_grad = *sequence_reverse(pass.out_grad, context);
}

void backward(const Context& /*context*/, const ops::SequenceReshapeArgs& /*args*/,
              SequenceReshapePass& pass) {
  pass.x_grad = pass.out_grad;
}

void backward(const Context& context, const ops::SequenceConcatArgs& args, SequenceConcatPass& pass) {
  std::vector<std::int64_t> starts(pass.out_grad.lod().sequences());
  TensorList parts;
  for (const Tensor& x : args.xs) {
    const std::vector<std::int64_t> lengths = x.lod().lengths();
    parts.push_back(*sequence_slice(pass.out_grad, host_column(starts), host_column(lengths), context));
    std::ranges::transform(starts, lengths, starts.begin(), std::plus());
  }
  pass.xs_grad = std::move(parts);
}

void backward(const Context& context, const ops::SequencePadArgs& args, SequencePadPass& pass) {
  const Tensor& g = pass.out_grad;
  const std::vector<std::int64_t> lengths = args.x.lod().lengths();
  if (pass.x_grad) pass.x_grad = *sequence_unpad(g, host_column(lengths), context);
  if (!pass.pad_value_grad) return;
  const auto [count, steps, width] = std::tuple(g.shape()[0], g.shape()[1], row_width(args.x.shape()));
  const Tensor is_row =
      *sequence_mask(host_column(lengths), {.maxlen = steps, .dtype = DType::boolean}, context);
  const Tensor padding = *where(with_shape(context, is_row, {count * steps, 1}), filled(context, {g.dtype()}),
                                with_shape(context, g, {count * steps, width}), context);
  const Tensor sums = *reduce_sum(padding, 0, {}, context);
  pass.pad_value_grad =
      args.pad_value && args.pad_value->elements() == width ? sums : *reduce_sum(sums, 0, {}, context);
}

void backward(const Context& context, const ops::SequenceUnpadArgs& args, SequenceUnpadPass& pass) {
  pass.x_grad = sequence_pad(pass.out_grad, {.maxlen = args.x.shape()[1]}, context)->out;
}

void backward(const Context& context, const ops::SequenceScatterArgs& args, SequenceScatterPass& pass) {
  const Tensor& g = pass.out_grad;
  pass.x_grad = g;
  if (!pass.updates_grad) return;
  // A negative index is refused here, because `sequence_gather` would count it from the end.
  std::ignore = ops::check_columns(context, "sequence_scatter_backward", args.index, g.shape()[1]);
  const Tensor elements = with_shape(context, g, {g.elements()}, uniform_lod(g.shape()[0], g.shape()[1]));
  pass.updates_grad = *sequence_gather(elements, args.index, context);
}

}  // namespace raglan::gradients
