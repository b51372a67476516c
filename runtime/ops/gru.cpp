#include "host/gru.h"

#include "runtime/kernels/rnn/call.h"
#include "runtime/ops/common/recurrent.h"

namespace raglan::ops {

GruPlan plan(const GruArgs& args) {
  const recurrent::Specs specs = specs_of(config_of(args), {args.x, args.h_0, std::nullopt});
  return {specs.out, specs.h_n};
}

void run(const Context& context, const GruArgs& args, const Tensor& out, const Tensor& h_n) {
  run_weight_list(context, config_of(args), {args.weights, args.bias}, {args.x, args.h_0, std::nullopt},
                  {out, &h_n});
}

}  // namespace raglan::ops
