#include "host/gru.h"

#include "runtime/kernels/rnn/call.h"

namespace raglan::ops {
namespace {

recurrent::RnnConfig config_of(const GruArgs& args) {
  return recurrent::WeightList{args.weights, args.bias}.infer_sizes(
      {.cell = args.linear_before_reset ? Cell::gru : Cell::gru_reset,
       .layers = args.num_layers,
       .directions = args.bidirectional ? 2 : 1});
}

}  // namespace

GruPlan plan(const GruArgs& args) {
  const recurrent::Specs specs = specs_of(config_of(args), {args.x, args.h_0, std::nullopt});
  return {specs.out, specs.h_n};
}

void run(const Context& context, const GruArgs& args, const Tensor& out, const Tensor& h_n) {
  run_weight_list(context, config_of(args), {args.weights, args.bias}, {args.x, args.h_0, std::nullopt},
                  {out, &h_n});
}

}  // namespace raglan::ops
