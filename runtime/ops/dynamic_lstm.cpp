#include "host/dynamic_lstm.h"

#include "runtime/kernels/rnn/call.h"
#include "runtime/ops/common/recurrent.h"

namespace raglan::ops {

DynamicLstmPlan plan(const DynamicLstmArgs& args) {
  const TensorSpec out = specs_of(config_of(args), {args.x, args.h_0, args.c_0}).out;
  return {out, out};
}

void run(const Context& context, const DynamicLstmArgs& args, const Tensor& out, const Tensor& cell) {
  run_paddle(context, config_of(args), args.w, args.bias, {args.x, args.h_0, args.c_0},
             {.out = out, .cells = &cell});
}

}  // namespace raglan::ops
