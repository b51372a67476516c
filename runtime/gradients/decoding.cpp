#include "host/decoding_gradients.h"
#include "runtime/gradients/common/sequences.h"
#include "runtime/kernels/crf/crf.h"
#include "runtime/kernels/ctc/ctc.h"
#include "runtime/ops/common/tagging.h"

namespace raglan::gradients {
namespace {

/// The losses and the gradient of their sum, as two parts of one tensor.
struct CtcSaved {
  /// Computes them, unless they are `given`.
  CtcSaved(const Context& context, const char* op, const ops::CtcLossArgs& args,
           const std::optional<Tensor>& given) {
    const std::int64_t count = args.x.lod().sequences();
    const TensorSpec spec{args.x.dtype(), Shape({count + args.x.elements()})};
    if (given) check_saved(*given, spec);
    all = given ? with_lod(*given) : allocated(context, spec);
    losses = with_shape(context, part(all, 0, 0, count), {count, 1});
    gradient =
        with_shape(context, part(all, 0, count, all.elements()), {args.x.shape()[0], args.x.shape()[1]});
    if (given) return;
    const Tensor sequences = sequence_of_each_row(context, last_level(args.x.lod()));
    CtcPaths(context, op, *log_softmax(args.x, {}, context), args.label, args.blank)
        .write_with_gradient(Rows::of(losses), elements_of<const std::int32_t>(sequences),
                             Rows::of(gradient));
  }

  Tensor all, losses, gradient;
};

}  // namespace

LinearChainCrfForwardOutputs forward(const Context& context, const ops::LinearChainCrfArgs& args) {
  const auto& [x, transition, label] = args;
  const ErrorFlag error_flag = ops::check_tags(context, "linear_chain_crf_forward", x, label);
  const Tensor losses = filled(context, ops::plan(args));
  const Tensor arrivals = allocated(context, CrfPaths::arrivals_for(x));
  if (x.elements() > 0) {
    const CrfPaths paths(context, x, transition, label, arrivals, error_flag);
    paths.run_forward();
    paths.write_losses(Rows::of(losses));
  }
  return {losses, arrivals};
}

void backward(const Context& context, const ops::LinearChainCrfArgs& args, LinearChainCrfPass& pass) {
  const auto& [x, transition, label] = args;
  const ErrorFlag error_flag = ops::check_tags(context, "linear_chain_crf_backward", x, label);
  const TensorSpec arrivals = CrfPaths::arrivals_for(x);
  if (pass.saved) check_saved(*pass.saved, arrivals);
  if (x.elements() == 0) return;
  const CrfPaths paths(context, x, transition, label, pass.saved ? *pass.saved : allocated(context, arrivals),
                       error_flag);
  if (!pass.saved) paths.run_forward();
  const Tensor losses = allocated(context, pass.out_grad.spec());
  paths.write_losses(Rows::of(losses));

  const Tensor sequences = sequence_of_each_row(context, last_level(x.lod()));
  Tensor x_grad = pass.x_grad ? allocated(context, x.spec()) : Tensor();
  const Tensor blocks =
      pass.transition_grad ? allocated(context, {DType::float64, paths.blocks_shape()}) : Tensor();
  paths.write_gradients({.losses = Rows::of(losses),
                         .loss_grads = Rows::of(pass.out_grad),
                         .sequence_of_row = elements_of<const std::int32_t>(sequences),
                         .x_grad = pass.x_grad ? &x_grad : nullptr,
                         .transition_blocks = pass.transition_grad ? &blocks : nullptr});
  pass.x_grad = std::move(x_grad);
  if (pass.transition_grad) {
    pass.transition_grad = part(*reduce_sum(blocks, 0, {}, context), 1, 0, x.shape()[1]);
  }
}

CtcLossForwardOutputs forward(const Context& context, const ops::CtcLossArgs& args) {
  const CtcSaved saved(context, "ctc_loss_forward", args, {});
  return {*saved.losses.clone(context), saved.all};
}

void backward(const Context& context, const ops::CtcLossArgs& args, CtcLossPass& pass) {
  const CtcSaved saved(context, "ctc_loss_backward", args, pass.saved);
  // An infinite loss has a zero gradient, which an infinite `out_grad` would turn into NaN.
  const Tensor zeros = filled(context, saved.losses.spec());
  const Tensor infinity = filled(context, {zeros.dtype()}, std::numeric_limits<double>::infinity());
  const Tensor g = *where(*equal(saved.losses, infinity, {}, context), zeros, pass.out_grad, context);
  const Tensor factors = rows_at(context, g, sequence_of_each_row(context, last_level(args.x.lod())));
  pass.x_grad = *elementwise_mul(saved.gradient, factors, {}, context);
}

}  // namespace raglan::gradients
