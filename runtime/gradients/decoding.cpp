#include "host/decoding_gradients.h"
#include "runtime/gradients/common/sequences.h"
#include "runtime/kernels/crf/crf.h"
#include "runtime/kernels/ctc/ctc.h"
#include "runtime/ops/common/tagging.h"

namespace raglan::gradients {

void backward(const Context& context, const ops::LinearChainCrfArgs& args, LinearChainCrfPass& pass) {
  const auto& [x, transition, label] = args;
  const ErrorFlag error_flag = ops::check_tags(context, "linear_chain_crf_backward", x, label);
  if (x.elements() == 0) return;
  const CrfPaths paths(context, x, transition, label, error_flag);
  const Tensor losses = allocated(context, pass.out_grad.spec());
  paths.write_losses(Rows::of(losses));

  const Tensor sequences = sequence_of_each_row(context, last_level(x.lod()));
  Tensor x_grad = pass.x_grad ? allocated(context, x.spec()) : Tensor();
  const Tensor blocks =
      pass.transition_grad ? allocated(context, {DType::float64, paths.blocks_shape()}) : Tensor();
  paths.write_gradients({.losses = Rows::of(losses),
                         .loss_grads = Rows::of(pass.out_grad),
                         .sequence_of_row = indices_in(sequences),
                         .x_grad = pass.x_grad ? &x_grad : nullptr,
                         .transition_blocks = pass.transition_grad ? &blocks : nullptr});
  pass.x_grad = std::move(x_grad);
  if (pass.transition_grad)
    pass.transition_grad = part(*reduce_sum(blocks, 0, {}, context), 1, 0, x.shape()[1]);
}

void backward(const Context& context, const ops::CtcLossArgs& args, CtcLossPass& pass) {
  const Tensor log_probs = *log_softmax(args.x, {}, context);
  const CtcPaths paths(context, "ctc_loss_backward", log_probs, args.label, args.blank);
  const Tensor sequences = sequence_of_each_row(context, last_level(args.x.lod()));
  Tensor x_grad = allocated(context, args.x.spec());
  paths.write_gradient(Rows::of(pass.out_grad), indices_in(sequences), Rows::of(x_grad));
  pass.x_grad = std::move(x_grad);
}

}  // namespace raglan::gradients
