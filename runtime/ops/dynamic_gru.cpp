#include "host/dynamic_gru.h"

#include "runtime/kernels/rnn/call.h"
#include "runtime/kernels/rnn/paddle.h"

namespace raglan::ops {
namespace {

recurrent::RnnConfig config_of(const DynamicGruArgs& args) {
  return recurrent::paddle::infer_sizes({.cell = Cell::gru_reset,
                                         .dtype = compute_dtype(args.x.dtype()),
                                         .is_reversed = args.is_reverse,
                                         .gate = args.gate_activation,
                                         .candidate = args.candidate_activation,
                                         .z_scales_state = args.origin_mode},
                                        "w", args.w, "bias", args.bias);
}

}  // namespace

TensorSpec plan(const DynamicGruArgs& args) {
  return specs_of(config_of(args), {args.x, args.h_0, std::nullopt}).out;
}

void run(const Context& context, const DynamicGruArgs& args, const Tensor& out) {
  run_paddle(context, config_of(args), args.w, args.bias, {args.x, args.h_0, std::nullopt}, {out});
}

}  // namespace raglan::ops
