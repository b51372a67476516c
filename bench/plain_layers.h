// Layers as a C++ programmer would write them, compiled with -O3 -march=native. Matrices are [in, out].
#pragma once

#include "bench/plain_loops.h"

namespace raglan::bench::plain {

struct Matrix {
  const float* data;
  Size depth, width;
};

void multiply(const float* x, Size rows, Matrix weights, float* out);

/// `filter` has a block of `channels` rows for each tap, and the taps are centred.
void sequence_conv(const float* x, Indices offsets, Size channels, Matrix filter, float* out);
void row_conv(const float* x, Indices offsets, Matrix filter, float* out);

enum class Cell : std::uint8_t { lstm, gru, rnn, dynamic_lstm, dynamic_gru };

/// One direction from a state of zeros, with no biases. Paddle's cells have no `input`.
void recur(Cell cell, const float* x, Indices offsets, Matrix input, Matrix state, float* out);

}  // namespace raglan::bench::plain
