#include "host/sequence_gradients.h"
#include "runtime/gradients/common/sequences.h"

namespace raglan::gradients {

void backward(const Context& context, const ops::SequencePoolArgs& args, SequencePoolPass& pass) {
  pass.x_grad = Sequences(context, args.x).unpooled(pass.out_grad, args.pool_type, args.x);
}

void backward(const Context& context, const ops::SequenceFirstStepArgs& args, SequenceFirstStepPass& pass) {
  pass.x_grad = Sequences(context, args.x).unpooled(pass.out_grad, PoolType::first);
}

void backward(const Context& context, const ops::SequenceLastStepArgs& args, SequenceLastStepPass& pass) {
  pass.x_grad = Sequences(context, args.x).unpooled(pass.out_grad, PoolType::last);
}

void backward(const Context& context, const ops::SequenceSoftmaxArgs& args, SequenceSoftmaxPass& pass) {
  const Sequences sequences(context, args.x);
  pass.x_grad = sequences.spread(
      Spread::softmax, {.x = pass.out, .g = pass.out_grad, .a = sequences.dot(pass.out_grad, pass.out)});
}

// The softmax is computed again, because exp(x - out) is inaccurate when a large `out` has been rounded.
void backward(const Context& context, const ops::SequenceLogsumexpArgs& args, SequenceLogsumexpPass& pass) {
  const Tensor& g = pass.out_grad;
  pass.x_grad =
      Sequences(context, args.x)
          .spread(Spread::centered,
                  {.x = *sequence_softmax(args.x, context), .a = filled(context, g.spec()), .b = g});
}

void backward(const Context& context, const ops::SequenceCumsumArgs& args, SequenceCumsumPass& pass) {
  pass.x_grad =
      *sequence_cumsum(pass.out_grad, {.exclusive = args.exclusive, .reverse = !args.reverse}, context);
}

void backward(const Context& context, const ops::SequenceVarianceArgs& args, SequenceVariancePass& pass) {
  const Sequences sequences(context, args.x);
  const auto centered = [&](const Tensor& x, const Tensor& factor) {
    return sequences.spread(Spread::centered,
                            {.x = x, .a = sequences.pooled(x, PoolType::average), .b = factor});
  };
  const Tensor factor =
      sequences.divided(pass.out_grad, [ddof = static_cast<double>(args.ddof)](double length) {
        return length > ddof ? (length - ddof) / 2 : std::numeric_limits<double>::infinity();
      });
  // Centering twice removes the rounding error of a mean that is far larger than the spread.
  pass.x_grad = centered(centered(args.x, filled(context, factor.spec(), 1)), factor);
}

}  // namespace raglan::gradients
