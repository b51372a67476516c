// Enums that select a variant of the rnn kernels.
#pragma once

#include <cstdint>

namespace raglan {

/// What a recurrent layer does with the sums of a time step. A GRU that applies its reset gate before the
/// GEMM runs `gru_reset`, then a second GEMM, and then `gru_update`.
enum class Cell : std::uint8_t { lstm, peephole_lstm, gru, gru_reset, gru_update, plain };

/// Returns the number of gates. Their order is i, f, g, o for an LSTM, and r, z, n for a GRU.
constexpr int gates_of(Cell cell) {
  if (cell == Cell::lstm || cell == Cell::peephole_lstm) return 4;
  return cell == Cell::gru ? 3 : cell == Cell::gru_reset ? 2 : 1;
}

}  // namespace raglan
