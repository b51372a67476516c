#include "host/dynamic_lstm.h"

#include "runtime/kernels/rnn/call.h"
#include "runtime/kernels/rnn/paddle.h"

namespace raglan::ops {
namespace {

recurrent::RnnConfig config_of(const DynamicLstmArgs& args) {
  // The peephole weights are part of the bias, so without a bias they are zeros.
  return recurrent::paddle::infer_sizes(
      {.cell = args.use_peepholes && args.bias ? Cell::peephole_lstm : Cell::lstm,
       .dtype = compute_dtype(args.x.dtype()),
       .is_reversed = args.is_reverse,
       .gate = args.gate_activation,
       .candidate = args.candidate_activation,
       .output = args.cell_activation},
      "w", args.w, "bias", args.bias);
}

}  // namespace

DynamicLstmPlan plan(const DynamicLstmArgs& args) {
  const TensorSpec out = specs_of(config_of(args), {args.x, args.h_0, args.c_0}).out;
  return {out, out};
}

void run(const Context& context, const DynamicLstmArgs& args, const Tensor& out, const Tensor& cell) {
  run_paddle(context, config_of(args), args.w, args.bias, {args.x, args.h_0, args.c_0},
             {.out = out, .cells = &cell});
}

}  // namespace raglan::ops
