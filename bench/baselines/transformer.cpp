// Plain loops for attention, and for the operators that normalise each row.
#include <cmath>
#include <numeric>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

void softmax_row(const float* x, float* out, Size width) {
  const float peak = *std::max_element(x, x + width);
  float sum = 0;
  for (Size i = 0; i < width; ++i) sum += out[i] = std::exp(x[i] - peak);
  for (Size i = 0; i < width; ++i) out[i] /= sum;
}

void log_softmax_row(const float* x, float* out, Size width) {
  const float peak = *std::max_element(x, x + width);
  float sum = 0;
  for (Size i = 0; i < width; ++i) sum += std::exp(x[i] - peak);
  for (Size i = 0; i < width; ++i) out[i] = x[i] - peak - std::log(sum);
}

void layer_norm_row(const float* x, float* out, Size width) {
  const float mean = std::reduce(x, x + width) / static_cast<float>(width);
  for (Size i = 0; i < width; ++i) out[i] = x[i] - mean;
  const float factor =
      1 / std::sqrt(std::transform_reduce(out, out + width, out, 0.0F) / static_cast<float>(width) + 1e-5F);
  for (Size i = 0; i < width; ++i) out[i] *= factor;
}

void rms_norm_row(const float* x, float* out, Size width) {
  const float factor =
      1 / std::sqrt(std::transform_reduce(x, x + width, x, 0.0F) / static_cast<float>(width) + 1e-6F);
  for (Size i = 0; i < width; ++i) out[i] = x[i] * factor;
}

void l2_normalize_row(const float* x, float* out, Size width) {
  const float factor = 1 / std::max(std::sqrt(std::transform_reduce(x, x + width, x, 0.0F)), 1e-12F);
  for (Size i = 0; i < width; ++i) out[i] = x[i] * factor;
}

/// `x` is the queries, the keys and the values.
void attend(Sequences x, Size depth, bool causal, Size window, float* out) {
  const auto [rows, offsets, width] = x;
  const float scale = 1 / std::sqrt(static_cast<float>(depth));
  std::vector<float> weights;
  std::fill_n(out, offsets.back() * width, 0);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (Size at = offsets[s] * width; at < offsets[s + 1] * width; at += depth) {
      const Size first = std::max(offsets[s], at / width - window);
      const float* keys = rows + first * width + at % width;
      weights.resize(std::min(at / width + 1 + (causal ? 0 : window), offsets[s + 1]) - first);
      for (Size key = 0; key < std::ssize(weights); ++key) {
        weights[key] = scale * std::transform_reduce(rows + at, rows + at + depth, keys + key * width, 0.0F);
      }
      softmax_row(weights.data(), weights.data(), std::ssize(weights));
      for (Size key = 0; key < std::ssize(weights); ++key) {
        for (Size i = 0; i < depth; ++i) out[at + i] += weights[key] * keys[key * width + i];
      }
    }
  }
}

auto each_row(void (*loop)(const float*, float*, Size)) {
  return [=](const Call& call) -> Baseline {
    const Tensor x = input(call);
    return {.inputs = {x}, .loop = [=, width = x.shape()[1], count = x.elements()](float* out) {
              for (Size at = 0; at < count; at += width) loop(floats(x) + at, out + at, width);
            }};
  };
}

/// The call is changed to use its queries as the keys and the values too.
Baseline attention_baseline(Call& call) {
  const Tensor x = input(call, "q");
  call.inputs["k"] = call.inputs["v"] = x;
  const bool causal = call.attrs.contains("causal") && call.attr<bool>("causal");
  const Size window = call.attrs.contains("window") ? call.attr<Size>("window") : x.shape()[0];
  const Size depth = x.shape()[2];
  const Size width = x.shape()[1] * depth;
  Size multiply_adds = 0;
  for (const Size length : x.lod().lengths(0)) {
    const Size reach = std::min(window, length - 1);
    const Size on_one_side = reach * length - reach * (reach + 1) / 2;
    multiply_adds += 2 * (length + (causal ? 1 : 2) * on_one_side) * width;
  }
  return {.limit = Limit::arithmetic, .multiply_adds = multiply_adds, .loop = [=](float* out) {
            attend({floats(x), offsets_of(x), width}, depth, causal, window, out);
          }};
}

Baseline rotary_baseline(const Call& call) {
  const auto [x, cos, sin] = std::tuple(input(call), input(call, "cos"), input(call, "sin"));
  const Size pairs = cos.shape()[1];
  // NOLINTNEXTLINE(readability-non-const-parameter): the check misses the stores of a generic lambda.
  const auto rotate = [=](float* out, auto step) {
    const Size gap = step == 1 ? pairs : 1;
    const float* from = floats(x);
    for (const Size length : x.lod().lengths(0)) {
      for (Size head = 0; head < length * x.shape()[1]; ++head, from += 2 * pairs, out += 2 * pairs) {
        const float* c = floats(cos) + head / x.shape()[1] * pairs;
        const float* s = floats(sin) + head / x.shape()[1] * pairs;
        for (Size i = 0; i < pairs; ++i) {
          out[step * i] = from[step * i] * c[i] - from[step * i + gap] * s[i];
          out[step * i + gap] = from[step * i + gap] * c[i] + from[step * i] * s[i];
        }
      }
    }
  };
  return {.inputs = {x}, .loop = [=, interleaved = call.attr<bool>("interleaved")](float* out) {
            interleaved ? rotate(out, std::integral_constant<Size, 2>())
                        : rotate(out, std::integral_constant<Size, 1>());
          }};
}

}  // namespace

Baselines transformer_baselines() {
  return {{"softmax", each_row(softmax_row)},        {"log_softmax", each_row(log_softmax_row)},
          {"layer_norm", each_row(layer_norm_row)},  {"rms_norm", each_row(rms_norm_row)},
          {"rotary_embedding", rotary_baseline},     {"l2_normalize", each_row(l2_normalize_row)},
          {"sequence_attention", attention_baseline}};
}

}  // namespace raglan::bench::plain
