// RNN weights in Paddle's convention: one layer and one direction, whose input has already been multiplied by
// the input weights.
#pragma once

#include "generators/kernels/rnn/variants.h"
#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent::paddle {

/// Paddle orders an LSTM's gates c, i, f, o, and a GRU's gates u, r, c.
constexpr GateOrder gate_order_of(Cell cell) {
  return gates_of(cell) == 4 ? GateOrder{1, 2, 0, 3} : GateOrder{1, 0, 2};
}

inline std::int64_t bias_width(const RnnConfig& config) {
  return (config.cell == Cell::peephole_lstm ? 7 : config.gates()) * config.hidden;
}

/// Returns `config` with the sizes of `w`. Refuses a tensor with a wrong shape, under the name given for it.
RnnConfig infer_sizes(RnnConfig config, std::string_view w_name, const Tensor& w, std::string_view bias_name,
                      const std::optional<Tensor>& bias);

/// Returns a view of each gate's weights. The tensors must be contiguous, and `bias` may be null.
GivenWeights split_gates(const RnnConfig& config, const Tensor& w, const Tensor* bias);

}  // namespace raglan::recurrent::paddle
