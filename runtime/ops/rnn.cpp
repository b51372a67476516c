#include "host/rnn.h"

#include "runtime/kernels/rnn/call.h"

namespace raglan::ops {
namespace {

recurrent::RnnConfig config_of(const RnnArgs& args) {
  return recurrent::WeightList{args.weights, args.bias}.infer_sizes(
      {.cell = Cell::plain,
       .layers = args.num_layers,
       .directions = args.bidirectional ? 2 : 1,
       .candidate = recurrent::activation_of(args.nonlinearity)});
}

}  // namespace

RnnPlan plan(const RnnArgs& args) {
  const recurrent::Specs specs = specs_of(config_of(args), {args.x, args.h_0, std::nullopt});
  return {specs.out, specs.h_n};
}

void run(const Context& context, const RnnArgs& args, const Tensor& out, const Tensor& h_n) {
  run_weight_list(context, config_of(args), {args.weights, args.bias}, {args.x, args.h_0, std::nullopt},
                  {out, &h_n});
}

}  // namespace raglan::ops
