// Weights in PyTorch's convention: for each pass w_ih and w_hh, then perhaps b_ih and b_hh, then perhaps
// w_hr.
#pragma once

#include <string>

#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent {

struct Listed {
  std::span<const Tensor> tensors;
  bool has_bias;
  std::span<const std::string> names{};  ///< For messages. Without them, each is named by its place.

  /// `config` with the widths that the tensors have. It refuses any that is missing or misshapen.
  [[nodiscard]] RnnConfig measure(RnnConfig config) const;

  /// They are contiguous.
  [[nodiscard]] std::vector<GivenWeights> given(const RnnConfig& config,
                                                const Places& places = in_order) const;
};

}  // namespace raglan::recurrent
