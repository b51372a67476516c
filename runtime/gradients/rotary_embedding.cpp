#include "host/attention_gradients.h"
#include "runtime/gradients/common/moves.h"

namespace raglan::gradients {

void backward(const Context& context, const ops::RotaryEmbeddingArgs& args, RotaryEmbeddingPass& pass) {
  const Tensor& g = pass.out_grad;
  if (pass.x_grad) {
    const Tensor back = *scale(args.sin, {.scale = -1}, context);
    pass.x_grad = *rotary_embedding(g, args.cos, back, {.interleaved = args.interleaved}, context);
  }

  const std::int64_t pairs = args.cos.shape()[1];
  const auto side_of = [&](const Tensor& features, int side) {
    const SliceOptions range = args.interleaved
                                   ? SliceOptions{.start = side, .end = 2 * pairs, .step = 2}
                                   : SliceOptions{.start = side * pairs, .end = (side + 1) * pairs};
    return *slice(features, 2, range, context);
  };
  const auto product = [&](int g_side, int x_side) {
    return *elementwise_mul(side_of(g, g_side), side_of(args.x, x_side), {}, context);
  };
  const auto by_position = [&](const Tensor& terms) {
    return scatter_add_to_sources(context, *reduce_sum(terms, 1, {}, context),
                                  *sequence_positions(g, context), args.cos.shape()[0]);
  };
  if (pass.cos_grad) pass.cos_grad = by_position(*elementwise_add(product(0, 0), product(1, 1), {}, context));
  if (pass.sin_grad) pass.sin_grad = by_position(*elementwise_sub(product(1, 0), product(0, 1), {}, context));
}

}  // namespace raglan::gradients
