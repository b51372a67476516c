// Plain loops for matrix products, convolutions and recurrent layers.
#include <cmath>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

/// A matrix of weights, as [in, out].
struct Matrix {
  const float* data;
  Size depth, width;
};

enum class Cell : std::uint8_t { lstm, gru, rnn, dynamic_lstm, dynamic_gru };

void add_product(const float* x, Matrix weights, float* out) {
  for (Size k = 0; k < weights.depth; ++k) {
    const float factor = x[k];
    for (Size n = 0; n < weights.width; ++n) out[n] += factor * weights.data[k * weights.width + n];
  }
}

void multiply(const float* x, Size rows, Matrix weights, float* out) {
  std::fill_n(out, rows * weights.width, 0);
  for (Size m = 0; m < rows; ++m) add_product(x + m * weights.depth, weights, out + m * weights.width);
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

/// `filter` has a block of `channels` rows for each tap, and the taps are centred.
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

/// Runs one direction from a state of zeros, with no biases. Paddle's cells have no `input` matrix.
void run_rnn(Cell cell, const float* x, Indices offsets, Matrix input, Matrix state, float* out) {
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

Matrix matrix_of(const Tensor& weights) { return {floats(weights), weights.shape()[0], weights.shape()[1]}; }

/// Each row of `x` is multiplied by each of the `weights` once.
Baseline with_products(const Tensor& x, Size weights, std::function<void(float*)> loop) {
  const Size rows = x.elements() / x.shape()[x.rank() - 1];
  return {.limit = Limit::arithmetic, .multiply_adds = rows * weights, .loop = std::move(loop)};
}

Baseline fc_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor w = input(call, "w");
  if (!call.attrs.contains("gated")) {
    return with_products(x, w.elements(),
                         [=](float* out) { multiply(floats(x), x.shape()[0], matrix_of(w), out); });
  }
  return with_products(x, w.elements(), [=, half = w.shape()[1] / 2](float* out) {
    std::vector<float> both(x.shape()[0] * 2 * half);
    multiply(floats(x), x.shape()[0], matrix_of(w), both.data());
    for (Size at = 0; at < std::ssize(both); at += 2 * half) {
      for (Size i = 0; i < half; ++i) *out++ = both[at + i] * both[at + half + i];
    }
  });
}

/// The operands are batches of square matrices.
Baseline matmul_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor y = input(call, "y");
  const Size side = x.shape()[1];
  return with_products(x, side * side, [=](float* out) {
    for (Size at = 0; at < x.elements(); at += side * side) {
      multiply(floats(x) + at, side, {floats(y) + at, side, side}, out + at);
    }
  });
}

Baseline sequence_conv_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor filter = input(call, "filter");
  return with_products(x, filter.elements(), [=](float* out) {
    sequence_conv(floats(x), offsets_of(x), x.shape()[1], matrix_of(filter), out);
  });
}

Baseline row_conv_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor filter = input(call, "filter");
  return {.inputs = {x},
          .loop = [=](float* out) { row_conv(floats(x), offsets_of(x), matrix_of(filter), out); }};
}

auto stacked(Cell cell) {
  return [=](const Call& call) {
    const auto transposed = [&](int index) {
      return *transpose(call.input<TensorList>("weights").at(index), {1, 0})->clone();
    };
    const Tensor x = input(call);
    const Tensor w_ih = transposed(0);
    const Tensor w_hh = transposed(1);
    return with_products(x, w_ih.elements() + w_hh.elements(), [=](float* out) {
      run_rnn(cell, floats(x), offsets_of(x), matrix_of(w_ih), matrix_of(w_hh), out);
    });
  };
}

auto dynamic(Cell cell) {
  return [=](const Call& call) {
    const Tensor x = input(call);
    const Tensor w = input(call, "w");
    return with_products(x, w.elements(),
                         [=](float* out) { run_rnn(cell, floats(x), offsets_of(x), {}, matrix_of(w), out); });
  };
}

}  // namespace

Baselines layer_baselines() {
  return {{"fc", fc_baseline},
          {"matmul", matmul_baseline},
          {"sequence_conv", sequence_conv_baseline},
          {"row_conv", row_conv_baseline},
          {"lstm", stacked(Cell::lstm)},
          {"gru", stacked(Cell::gru)},
          {"rnn", stacked(Cell::rnn)},
          {"dynamic_lstm", dynamic(Cell::dynamic_lstm)},
          {"dynamic_gru", dynamic(Cell::dynamic_gru)}};
}

}  // namespace raglan::bench::plain
