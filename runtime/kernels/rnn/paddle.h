// Weights in Paddle's convention: one pass, whose input has been multiplied already.
#pragma once

#include "generators/kernels/rnn/constants.h"
#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent::paddle {

/// An LSTM's gates are c, i, f, o, and a GRU's u, r, c.
constexpr Places places_of(Cell cell) { return gates_of(cell) == 4 ? Places{1, 2, 0, 3} : Places{1, 0, 2}; }

inline std::int64_t bias_width(const RnnConfig& config) {
  return (config.cell == Cell::peephole_lstm ? 7 : config.gates()) * config.hidden;
}

/// `config` with the widths of `w`. It refuses a misshapen tensor, by the names given.
RnnConfig measure(RnnConfig config, std::string_view w_name, const Tensor& w, std::string_view bias_name,
                  const std::optional<Tensor>& bias);

/// They are contiguous, and `bias` may be null.
GivenWeights given(const RnnConfig& config, const Tensor& w, const Tensor* bias);

}  // namespace raglan::recurrent::paddle
