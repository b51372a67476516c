// Plain loops for the elementwise operators.
#include <cmath>
#include <numbers>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

void map(const float* x, float* out, Size count, auto function) {
  std::transform(x, x + count, out, function);
}

void clip_by_norm(const float* x, float* out, Size count) {
  float squares = 0;
  for (Size i = 0; i < count; ++i) squares += x[i] * x[i];
  const float factor = std::min(1.0F, 1 / std::sqrt(squares));
  map(x, out, count, [factor](float v) { return v * factor; });
}

/// The loop applies `function` to each element of a positive input. It has the attributes in `attrs` built
/// in.
auto unary(auto function, const std::map<std::string, Scalar>& attrs = {}, Limit limit = Limit::copy) {
  return [=](Call& call) -> Baseline {
    const Tensor x = *abs(input(call));
    call.inputs["x"] = x;
    for (const auto& [name, value] : attrs) call.attrs[name] = value;
    return {.limit = limit, .inputs = {x}, .loop = [=](float* out) {
              map(floats(x), out, x.elements(), function);
            }};
  };
}

auto binary(auto function) {
  return [=](const Call& call) -> Baseline {
    const Tensor x = input(call);
    const Tensor y = input(call, "y");
    const Size outer = Shape({x.shape().begin(), x.shape().begin() + call.attr<Size>("axis")}).elements();
    const Extents sizes{outer, y.elements(), x.elements() / y.elements() / outer};
    return {.inputs = {x, y},
            .loop = [=](float* out) { combine(floats(x), floats(y), out, sizes, function); }};
  };
}

Baseline clip_by_norm_baseline(const Call& call) {
  const Tensor x = input(call);
  return {.inputs = {x}, .loop = [=](float* out) { clip_by_norm(floats(x), out, x.elements()); }};
}

Baseline gelu_baseline(const Call& call) {
  const Tensor x = input(call);
  const auto gelu = [](float v) { return v / 2 * (1 + std::erf(v / std::numbers::sqrt2_v<float>)); };
  return {.inputs = {x}, .loop = [=](float* out) { map(floats(x), out, x.elements(), gelu); }};
}

}  // namespace

Baselines elementwise_baselines() {
  return {
      {"elementwise_add", binary(std::plus())},
      {"elementwise_mul", binary(std::multiplies())},
      {"clip", unary([](float v) { return std::clamp(v, 0.25F, 0.75F); }, {{"min", 0.25}, {"max", 0.75}})},
      {"clip_by_norm", clip_by_norm_baseline},
      {"scale", unary([](float v) { return v * 2 + 1; }, {{"scale", 2}, {"bias", 1}})},
      {"fill", unary([](float /*v*/) { return 0.5F; }, {{"value", 0.5}}, Limit::fill)},
      {"relu", unary([](float v) { return std::max(v, 0.0F); })},
      {"leaky_relu", unary([](float v) { return v > 0 ? v : v * 0.01F; })},
      {"gelu", gelu_baseline},
      {"abs", unary([](float v) { return std::abs(v); })},
      {"sqrt", unary([](float v) { return std::sqrt(v); })},
      {"exp", unary([](float v) { return std::exp(v); })},
      {"log", unary([](float v) { return std::log(v); })},
      {"tanh", unary([](float v) { return std::tanh(v); })},
      {"silu", unary([](float v) { return v / (1 + std::exp(-v)); })},
      {"sigmoid", unary([](float v) { return 1 / (1 + std::exp(-v)); })}};
}

}  // namespace raglan::bench::plain
