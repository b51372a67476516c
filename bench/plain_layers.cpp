#include "bench/plain_layers.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace raglan::bench::plain {
namespace {

void add_product(const float* x, Matrix weights, float* out) {
  for (Size k = 0; k < weights.depth; ++k) {
    const float factor = x[k];
    for (Size n = 0; n < weights.width; ++n) out[n] += factor * weights.data[k * weights.width + n];
  }
}

void for_each_row(Indices offsets, auto body) {
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (Size row = offsets[s]; row < offsets[s + 1]; ++row) body(row, offsets[s], offsets[s + 1]);
  }
}

float logistic(float x) { return 1 / (1 + std::exp(-x)); }

/// `a` is the input's part of the gates, and `b` is scratch for the state's.
void step(Cell cell, const float* a, Matrix state, float* b, float* h, float* c) {
  const Size units = state.depth;
  const auto sum = [&](int gate, Size j) { return a[gate * units + j] + b[gate * units + j]; };
  multiply(h, 1, {state.data, units, cell == Cell::dynamic_gru ? 2 * units : state.width}, b);
  if (cell == Cell::dynamic_gru) {
    for (Size j = 0; j < units; ++j) c[j] = logistic(sum(1, j)) * h[j];
    multiply(c, 1, {state.data + 2 * units * units, units, units}, b + 2 * units);
  }
  const auto remember = [&](Size j, int input, int forget, int candidate) {
    c[j] = logistic(sum(forget, j)) * c[j] + logistic(sum(input, j)) * std::tanh(sum(candidate, j));
    return logistic(sum(3, j)) * std::tanh(c[j]);
  };
  for (Size j = 0; j < units; ++j) {
    switch (cell) {
      case Cell::lstm: h[j] = remember(j, 0, 1, 2); break;
      case Cell::dynamic_lstm: h[j] = remember(j, 1, 2, 0); break;
      case Cell::gru:
        h[j] = std::lerp(std::tanh(a[2 * units + j] + logistic(sum(0, j)) * b[2 * units + j]), h[j],
                         logistic(sum(1, j)));
        break;
      case Cell::dynamic_gru: h[j] = std::lerp(h[j], std::tanh(sum(2, j)), logistic(sum(0, j))); break;
      case Cell::rnn: h[j] = std::tanh(sum(0, j)); break;
    }
  }
}

}  // namespace

void multiply(const float* x, Size rows, Matrix weights, float* out) {
  std::fill_n(out, rows * weights.width, 0);
  for (Size m = 0; m < rows; ++m) add_product(x + m * weights.depth, weights, out + m * weights.width);
}

void sequence_conv(const float* x, Indices offsets, Size channels, Matrix filter, float* out) {
  const Size taps = filter.depth / channels;
  for_each_row(offsets, [&](Size row, Size begin, Size end) {
    const Size first = row - taps / 2;
    const Size low = std::max(first, begin);
    const Size high = std::min(first + taps, end);
    multiply(x + low * channels, 1,
             {filter.data + (low - first) * channels * filter.width, (high - low) * channels, filter.width},
             out + row * filter.width);
  });
}

void row_conv(const float* x, Indices offsets, Matrix filter, float* out) {
  const Size width = filter.width;
  for_each_row(offsets, [&](Size row, Size /*begin*/, Size end) {
    std::fill_n(out + row * width, width, 0);
    for (Size k = 0; k < std::min(filter.depth, end - row); ++k) {
      for (Size c = 0; c < width; ++c) {
        out[row * width + c] += x[(row + k) * width + c] * filter.data[k * width + c];
      }
    }
  });
}

void recur(Cell cell, const float* x, Indices offsets, Matrix input, Matrix state, float* out) {
  std::vector<float> from_input(state.width);
  std::vector<float> from_state(state.width);
  std::vector<float> h;
  std::vector<float> c;
  for_each_row(offsets, [&](Size row, Size begin, Size /*end*/) {
    if (row == begin) h = c = std::vector<float>(state.depth);
    if (input.data != nullptr) multiply(x + row * input.depth, 1, input, from_input.data());
    step(cell, input.data != nullptr ? from_input.data() : x + row * state.width, state, from_state.data(),
         h.data(), c.data());
    std::ranges::copy(h, out + row * state.depth);
  });
}

}  // namespace raglan::bench::plain
