#include "bench/plain_transformer.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace raglan::bench::plain {

void gelu(const float* x, float* out, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    out[i] = x[i] / 2 * (1 + std::erf(x[i] / std::numbers::sqrt2_v<float>));
  }
}

void softmax_row(const float* x, float* out, std::int64_t width) {
  const float peak = *std::max_element(x, x + width);
  float sum = 0;
  for (std::int64_t i = 0; i < width; ++i) sum += out[i] = std::exp(x[i] - peak);
  for (std::int64_t i = 0; i < width; ++i) out[i] /= sum;
}

void log_softmax_row(const float* x, float* out, std::int64_t width) {
  const float peak = *std::max_element(x, x + width);
  float sum = 0;
  for (std::int64_t i = 0; i < width; ++i) sum += std::exp(x[i] - peak);
  for (std::int64_t i = 0; i < width; ++i) out[i] = x[i] - peak - std::log(sum);
}

void layer_norm_row(const float* x, float* out, std::int64_t width) {
  const float mean = std::reduce(x, x + width) / static_cast<float>(width);
  for (std::int64_t i = 0; i < width; ++i) out[i] = x[i] - mean;
  const float factor =
      1 / std::sqrt(std::transform_reduce(out, out + width, out, 0.0F) / static_cast<float>(width) + 1e-5F);
  for (std::int64_t i = 0; i < width; ++i) out[i] *= factor;
}

void l2_normalize_row(const float* x, float* out, std::int64_t width) {
  const float factor = 1 / std::max(std::sqrt(std::transform_reduce(x, x + width, x, 0.0F)), 1e-12F);
  for (std::int64_t i = 0; i < width; ++i) out[i] = x[i] * factor;
}

void attend(Sequences x, std::int64_t depth, bool causal, float* out) {
  const auto [rows, offsets, width] = x;
  const float scale = 1 / std::sqrt(static_cast<float>(depth));
  std::vector<float> weights;
  std::fill_n(out, offsets.back() * width, 0);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (std::int64_t at = offsets[s] * width; at < offsets[s + 1] * width; at += depth) {
      const float* keys = rows + offsets[s] * width + at % width;
      weights.resize((causal ? at / width + 1 : offsets[s + 1]) - offsets[s]);
      for (std::int64_t key = 0; key < std::ssize(weights); ++key) {
        weights[key] = scale * std::transform_reduce(rows + at, rows + at + depth, keys + key * width, 0.0F);
      }
      softmax_row(weights.data(), weights.data(), std::ssize(weights));
      for (std::int64_t key = 0; key < std::ssize(weights); ++key) {
        for (std::int64_t i = 0; i < depth; ++i) out[at + i] += weights[key] * keys[key * width + i];
      }
    }
  }
}

}  // namespace raglan::bench::plain
