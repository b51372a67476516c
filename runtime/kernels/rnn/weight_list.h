// RNN weights as PyTorch lists them. Each direction of each layer has w_ih and w_hh, then optionally b_ih and
// b_hh, then optionally w_hr.
#pragma once

#include <string>

#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent {

struct WeightList {
  std::span<const Tensor> tensors;
  bool has_bias;
  /// The tensors' names in error messages. If this is empty, a tensor is named by its index.
  std::span<const std::string> names{};

  /// Returns `config` with the input and hidden sizes of the tensors. Refuses a missing tensor or a wrong
  /// shape.
  [[nodiscard]] RnnConfig infer_sizes(RnnConfig config) const;

  /// Returns a view of each gate's weights, for each pass. The tensors must be contiguous.
  [[nodiscard]] std::vector<GivenWeights> split_gates(const RnnConfig& config,
                                                      const GateOrder& gate_order = default_gate_order) const;
};

}  // namespace raglan::recurrent
