#include "host/dynamic_gru.h"

#include "runtime/kernels/rnn/call.h"
#include "runtime/ops/common/recurrent.h"

namespace raglan::ops {

TensorSpec plan(const DynamicGruArgs& args) {
  return specs_of(config_of(args), {args.x, args.h_0, std::nullopt}).out;
}

void run(const Context& context, const DynamicGruArgs& args, const Tensor& out) {
  run_paddle(context, config_of(args), args.w, args.bias, {args.x, args.h_0, std::nullopt}, {out});
}

}  // namespace raglan::ops
