#include "host/lstm.h"

#include "runtime/kernels/rnn/call.h"

namespace raglan::ops {
namespace {

recurrent::RnnConfig config_of(const LstmArgs& args) {
  return recurrent::WeightList{args.weights, args.bias}.infer_sizes(
      {.cell = Cell::lstm,
       .projection = args.proj_size,
       .layers = args.num_layers,
       .directions = args.bidirectional ? 2 : 1});
}

}  // namespace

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
