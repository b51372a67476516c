#include "runtime/kernels/rnn/paddle.h"

#include "runtime/core/refuse.h"

namespace raglan::recurrent::paddle {

RnnConfig infer_sizes(RnnConfig config, std::string_view w_name, const Tensor& w, std::string_view bias_name,
                      const std::optional<Tensor>& bias) {
  if (w.rank() != 2 || w.shape()[1] % config.gates() != 0 || w.shape()[1] / config.gates() != w.shape()[0]) {
    refuse(StatusCode::invalid_shape, "{} has shape {}, expected [H, {}H]", w_name, w.shape(),
           config.gates());
  }
  config.hidden = w.shape()[0];
  config.input = w.shape()[1];
  config.precomputed_gates = gate_order_of(config.cell);

  const bool has_peepholes = config.cell == Cell::peephole_lstm;
  const std::int64_t width = bias_width(config);
  if (bias && bias->shape() != Shape({1, width}) && bias->shape() != Shape({width})) {
    refuse(StatusCode::invalid_shape, "{} has shape {}, expected [1, {}]{}", bias_name, bias->shape(), width,
           has_peepholes ? ", which includes the peepholes" : "");
  }
  return config;
}

GivenWeights split_gates(const RnnConfig& config, const Tensor& w, const Tensor* bias) {
  const std::int64_t hidden = config.hidden;
  const GateOrder gate_order = gate_order_of(config.cell);
  GivenWeights pass;
  if (config.has_c()) {
    pass.state = gates_in(Matrix::of(w), 4, gate_order);
  } else {
    pass.state = gates_in(matrix_in(w, 0, hidden, 2 * hidden), 2, gate_order);
    pass.state.push_back(matrix_in(w, 2 * hidden * hidden, hidden, hidden));
  }
  if (bias != nullptr) {
    pass.state_bias = gates_in(matrix_in(*bias, 0, 1, config.gates() * hidden), config.gates(), gate_order);
    if (config.cell == Cell::peephole_lstm) {
      pass.peepholes = gates_in(matrix_in(*bias, 4 * hidden, 1, 3 * hidden), 3);
    }
  }
  return pass;
}

}  // namespace raglan::recurrent::paddle
