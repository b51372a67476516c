#include "runtime/kernels/rnn/call.h"

#include "runtime/core/refuse.h"
#include "runtime/kernels/elementwise/widened.h"
#include "runtime/kernels/rnn/job.h"
#include "runtime/kernels/rnn/paddle.h"

namespace raglan::recurrent {

Specs specs_of(const RnnConfig& config, const Inputs& inputs) {
  const Tensor& x = inputs.x;
  if (x.shape()[1] != config.input) {
    refuse(StatusCode::invalid_shape, "x has shape {}, expected rows of {} for these weights", x.shape(),
           config.input);
  }
  const auto state = [&](const char* name, const std::optional<Tensor>& given, std::int64_t width) {
    const std::int64_t batch = x.lod().sequences();
    const Shape shape = config.precomputed_gates
                            ? checked_shape(name, {batch, width}, x.dtype())
                            : checked_shape(name, {config.passes(), batch, width}, x.dtype());
    if (given && given->shape() != shape) {
      refuse(StatusCode::invalid_shape, "{} has shape {}, expected {} for {} sequence{s}", name,
             given->shape(), shape, batch);
    }
    return TensorSpec{x.dtype(), shape};
  };
  return {{x.dtype(), checked_shape("the result's shape", {x.shape()[0], config.input_of(1)}, x.dtype()),
           x.lod()},
          state("h_0", inputs.h_0, config.state()),
          state("c_0", inputs.c_0, config.hidden)};
}

void run_stack(const Context& context, const Stack& stack, const Inputs& inputs, const Outputs& outputs) {
  const WideInput x(context, inputs.x);
  const WideInput h_0(context, inputs.h_0);
  const WideInput c_0(context, inputs.c_0);
  const WideOutput out(context, &outputs.out);
  const WideOutput h_n(context, outputs.h_n);
  const WideOutput c_n(context, outputs.c_n);
  const WideOutput cells(context, outputs.cells);
  Job{.stack = stack,
      .sequences = last_level(inputs.x.lod()),
      .x = x.rows(),
      .h_0 = h_0.get(),
      .c_0 = c_0.get(),
      .out = out.rows(),
      .h_n = h_n.get(),
      .c_n = c_n.get(),
      .cells = cells.data()}
      .run(context);
  for (const WideOutput* output : {&out, &h_n, &c_n, &cells}) output->write_back(context);
}

void run_weight_list(const Context& context, const RnnConfig& config, const WeightList& weights,
                     const Inputs& inputs, const Outputs& outputs) {
  run_stack(context, Stack(context, context.workspace(), config, weights.split_gates(config)), inputs,
            outputs);
}

void run_paddle(const Context& context, const RnnConfig& config, const Tensor& w,
                const std::optional<Tensor>& bias, const Inputs& inputs, const Outputs& outputs) {
  const WideInput wide_w(context, w);
  const WideInput wide_bias(context, bias);
  const GivenWeights given = paddle::split_gates(config, wide_w.tensor(), wide_bias.get());
  run_stack(context, Stack(context, context.workspace(), config, {&given, 1}), inputs, outputs);
}

}  // namespace raglan::recurrent
