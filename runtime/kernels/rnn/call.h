// What every recurrent operator and layer does with its tensors.
#pragma once

#include "runtime/kernels/rnn/listed.h"

namespace raglan::recurrent {

/// The batch and its initial states, with any strides.
struct Inputs {
  const Tensor& x;
  const std::optional<Tensor>& h_0;
  const std::optional<Tensor>& c_0;
};

/// Those that are not wanted are null.
struct Outputs {
  const Tensor& out;
  const Tensor* h_n = nullptr;
  const Tensor* c_n = nullptr;
  const Tensor* cells = nullptr;
};

struct Specs {
  TensorSpec out, h_n, c_n;
};

/// Refuses inputs of another shape than `config` takes. Paddle's operators have no dimension for the passes.
Specs specs_of(const RnnConfig& config, const Inputs& inputs);

void run_stack(const Context& context, const Stack& stack, const Inputs& inputs, const Outputs& outputs);

// The operators pack their weights for each call.
void run_listed(const Context& context, const RnnConfig& config, const Listed& weights, const Inputs& inputs,
                const Outputs& outputs);
void run_paddle(const Context& context, const RnnConfig& config, const Tensor& w,
                const std::optional<Tensor>& bias, const Inputs& inputs, const Outputs& outputs);

}  // namespace raglan::recurrent
