#include "host/lstm.h"

#include "runtime/kernels/rnn/call.h"
#include "runtime/ops/common/recurrent.h"

namespace raglan::ops {

LstmPlan plan(const LstmArgs& args) {
  const auto [out, h_n, c_n] = specs_of(config_of(args), {args.x, args.h_0, args.c_0});
  return {out, h_n, c_n};
}

void run(const Context& context, const LstmArgs& args, const Tensor& out, const Tensor& h_n,
         const Tensor& c_n) {
  run_weight_list(context, config_of(args), {args.weights, args.bias}, {args.x, args.h_0, args.c_0},
                  {out, &h_n, &c_n});
}

}  // namespace raglan::ops
