// Plain loops that reduce or normalise each sequence.
#include <cmath>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

/// Calls `body(rows, length, result)` for each sequence that has rows, and gives zeros for the others.
void pool(const float* x, Indices offsets, Size width, float* out, auto body) {
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s, out += width) {
    const Size length = offsets[s + 1] - offsets[s];
    if (length == 0) {
      std::fill_n(out, width, 0.0F);
    } else {
      body(x + offsets[s] * width, length, out);
    }
  }
}

void average(const float* x, Indices offsets, Size width, float* out) {
  pool(x, offsets, width, out, [width](const float* rows, Size length, float* result) {
    fold_rows(rows, length, width, result, std::plus());
    for (Size c = 0; c < width; ++c) result[c] /= static_cast<float>(length);
  });
}

void max(const float* x, Indices offsets, Size width, float* out) {
  pool(x, offsets, width, out, [width](const float* rows, Size length, float* result) {
    fold_rows(rows, length, width, result, larger);
  });
}

void last(const float* x, Indices offsets, Size width, float* out) {
  pool(x, offsets, width, out, [width](const float* rows, Size length, float* result) {
    std::copy_n(rows + (length - 1) * width, width, result);
  });
}

void logsumexp(const float* x, Indices offsets, Size width, float* out) {
  std::vector<float> sum(width);
  pool(x, offsets, width, out, [&](const float* rows, Size length, float* top) {
    fold_rows(rows, length, width, top, larger);
    std::ranges::fill(sum, 0);
    for (Size r = 0; r < length; ++r) {
      for (Size c = 0; c < width; ++c) sum[c] += std::exp(rows[r * width + c] - top[c]);
    }
    for (Size c = 0; c < width; ++c) top[c] += std::log(sum[c]);
  });
}

void softmax(const float* x, Indices offsets, Size width, float* out) {
  std::vector<float> top(width);
  std::vector<float> sum(width);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    const Size length = offsets[s + 1] - offsets[s];
    if (length == 0) continue;
    const float* rows = x + offsets[s] * width;
    float* terms = out + offsets[s] * width;
    fold_rows(rows, length, width, top.data(), larger);
    combine(rows, top.data(), terms, {length, width, 1}, [](float v, float m) { return std::exp(v - m); });
    fold_rows(terms, length, width, sum.data(), std::plus());
    combine(terms, sum.data(), terms, {length, width, 1}, std::divides());
  }
}

Baseline over_sequences(const Call& call, void (*loop)(const float*, Indices, Size, float*), Limit limit) {
  const Tensor x = input(call);
  return {.limit = limit, .inputs = {x}, .loop = [=](float* out) {
            loop(floats(x), offsets_of(x), x.shape()[1], out);
          }};
}

Baseline pool_baseline(const Call& call) {
  const auto type = call.attr<std::string>("pool_type");
  if (type == "average") return over_sequences(call, average, Limit::read);
  if (type == "max") return over_sequences(call, max, Limit::read);
  return type == "last" ? over_sequences(call, last, Limit::copy) : Baseline{};
}

}  // namespace

Baselines pooling_baselines() {
  return {
      {"sequence_pool", pool_baseline},
      {"sequence_softmax", [](const Call& call) { return over_sequences(call, softmax, Limit::copy); }},
      {"sequence_logsumexp", [](const Call& call) { return over_sequences(call, logsumexp, Limit::read); }}};
}

}  // namespace raglan::bench::plain
