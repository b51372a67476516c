// The entry points of the recurrent operators and layers. They check shapes, convert tensors to the compute
// dtype and run the RNN.
#pragma once

#include "runtime/kernels/rnn/weight_list.h"

namespace raglan::recurrent {

/// The batch and its initial states, with any strides.
struct Inputs {
  const Tensor& x;
  const std::optional<Tensor>& h_0;
  const std::optional<Tensor>& c_0;
};

/// An output that the caller does not want is null.
struct Outputs {
  const Tensor& out;
  const Tensor* h_n = nullptr;
  const Tensor* c_n = nullptr;
  const Tensor* cells = nullptr;
};

struct Specs {
  TensorSpec out, h_n, c_n;
};

/// Returns the outputs' specs, and refuses inputs whose shapes do not match `config`. The states of Paddle's
/// operators have no leading dimension for layers and directions.
Specs specs_of(const RnnConfig& config, const Inputs& inputs);

void run_stack(const Context& context, const Stack& stack, const Inputs& inputs, const Outputs& outputs);

// Unlike the prepared layers, the operators pack their weights on every call.
void run_weight_list(const Context& context, const RnnConfig& config, const WeightList& weights,
                     const Inputs& inputs, const Outputs& outputs);
void run_paddle(const Context& context, const RnnConfig& config, const Tensor& w,
                const std::optional<Tensor>& bias, const Inputs& inputs, const Outputs& outputs);

}  // namespace raglan::recurrent
