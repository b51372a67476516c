#include "tests/support/plain_layers.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace raglan::test {
namespace {

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

Doubles doubles_of(const Array& array) { return {array.values.begin(), array.values.end()}; }

/// `matrix` times `x`, plus `bias` if there is one.
struct Affine {
  Doubles matrix, bias{};

  Doubles operator()(std::span<const double> x, std::int64_t height) const {
    Doubles out = bias.empty() ? Doubles(height) : bias;
    for (std::int64_t row = 0; row < height; ++row) {
      out[row] += std::transform_reduce(x.begin(), x.end(), matrix.begin() + row * std::ssize(x), 0.0);
    }
    return out;
  }
};

/// One direction of one layer.
class PlainCell {
 public:
  PlainCell(const Stacked& stack, std::span<const Array> weights)
      : stack_(stack), of_input_{doubles_of(weights[0])}, of_state_{doubles_of(weights[1])} {
    if (stack.bias) {
      of_input_.bias = doubles_of(weights[2]);
      of_state_.bias = doubles_of(weights[3]);
    }
    if (stack.projection > 0) projection_ = {doubles_of(weights.back())};
  }

  void step(std::span<const double> x, Doubles& h, Doubles& c) const {
    const std::int64_t n = stack_.hidden;
    const Doubles a = of_input_(x, stack_.gates() * n);
    const Doubles u = of_state_(h, stack_.gates() * n);
    const auto sum = [&](int gate, std::int64_t unit) { return a[gate * n + unit] + u[gate * n + unit]; };
    Doubles next(n);
    if (stack_.op == "lstm") {
      for (std::int64_t j = 0; j < n; ++j) {
        c[j] = logistic(sum(1, j)) * c[j] + logistic(sum(0, j)) * std::tanh(sum(2, j));
        next[j] = logistic(sum(3, j)) * std::tanh(c[j]);
      }
    } else if (stack_.op == "gru") {
      Doubles reset = h;
      for (std::int64_t j = 0; j < n; ++j) reset[j] *= logistic(sum(0, j));
      const Doubles of_reset = of_state_(reset, 3 * n);
      for (std::int64_t j = 0; j < n; ++j) {
        const double z = logistic(sum(1, j));
        const double late = logistic(sum(0, j)) * u[2 * n + j];
        next[j] = z * h[j] + (1 - z) * std::tanh(a[2 * n + j] +
                                                 (stack_.linear_before_reset ? late : of_reset[2 * n + j]));
      }
    } else {
      for (std::int64_t j = 0; j < n; ++j) next[j] = activated(stack_.nonlinearity, sum(0, j));
    }
    h = stack_.projection > 0 ? projection_(next, stack_.projection) : next;
  }

 private:
  const Stacked& stack_;
  Affine of_input_, of_state_, projection_;
};

}  // namespace

double activated(const std::string& activation, double x) {
  if (activation == "relu") return x < 0 ? 0 : x;
  if (activation == "sigmoid") return logistic(x);
  if (activation == "silu") return x / (1 + std::exp(-x));
  if (activation == "gelu") return x / 2 * std::erfc(-x / std::numbers::sqrt2);
  return activation == "tanh" ? std::tanh(x) : x;
}

Array weights_for(Random& random, const Ints& shape, std::int64_t terms, DType dtype) {
  const Number scale = 4 * std::sqrt(std::max<Number>(terms, 1));
  return mapped(random.array(dtype, shape), dtype, [&](Number value) { return value / scale; });
}

Arrays Stacked::random_weights(Random& random) const {
  const std::int64_t height = gates() * hidden;
  Arrays all;
  for (std::int64_t pass = 0; pass < passes(); ++pass) {
    const std::int64_t width = pass < directions() ? input : directions() * state();
    all.push_back(weights_for(random, {height, width}, width));
    all.push_back(weights_for(random, {height, state()}, state()));
    for (int count = 0; bias && count < 2; ++count) all.push_back(weights_for(random, {height}, 4));
    if (projection > 0) all.push_back(weights_for(random, {projection, hidden}, hidden));
  }
  return all;
}

Case Stacked::random_case(Random& random, const Ints& lengths, bool has_states) const {
  Case call{op,
            {{"x", random.ragged(DType::float32, lengths, input)}, {"weights", random_weights(random)}},
            {{"num_layers", layers}, {"bidirectional", bidirectional}, {"bias", bias}}};
  if (op == "lstm") call.attrs.emplace("proj_size", projection);
  if (op == "gru") call.attrs.emplace("linear_before_reset", linear_before_reset);
  if (op == "rnn") call.attrs.emplace("nonlinearity", nonlinearity);
  if (has_states) call.inputs["h_0"] = weights_for(random, {passes(), std::ssize(lengths), state()}, 1);
  if (has_states && op == "lstm") {
    call.inputs["c_0"] = weights_for(random, {passes(), std::ssize(lengths), hidden}, 1);
  }
  return call;
}

Arguments Stacked::plain_outputs(const Case& call) const {
  Array x = std::get<Array>(call.inputs.at("x"));
  const std::span<const Array> weights = std::get<Arrays>(call.inputs.at("weights"));
  const Ints offsets = x.lod.back();
  const std::int64_t batch = std::ssize(offsets) - 1;
  const auto initial = [&](const char* name, std::int64_t width) {
    if (call.inputs.contains(name)) return std::get<Array>(call.inputs.at(name));
    return Array{x.dtype, {passes(), batch, width}, std::vector<Number>(passes() * batch * width)};
  };
  Array h_n = initial("h_0", state());
  Array c_n = initial("c_0", hidden);

  const std::int64_t each = std::ssize(weights) / passes();
  Array out{x.dtype,
            {x.rows(), directions() * state()},
            std::vector<Number>(x.rows() * directions() * state()),
            x.lod};
  for (std::int64_t pass = 0; pass < passes(); ++pass) {
    const std::int64_t direction = pass % directions();
    if (pass > 0 && direction == 0) x = out;
    const Doubles rows = doubles_of(x);
    const PlainCell cell(*this, weights.subspan(pass * each, each));
    for (std::int64_t s = 0; s < batch; ++s) {
      const auto h_at = h_n.values.begin() + (pass * batch + s) * state();
      const auto c_at = c_n.values.begin() + (pass * batch + s) * hidden;
      Doubles h(h_at, h_at + state());
      Doubles c(c_at, c_at + hidden);
      for (std::int64_t t = 0; t < offsets[s + 1] - offsets[s]; ++t) {
        const std::int64_t row = direction == 0 ? offsets[s] + t : offsets[s + 1] - 1 - t;
        cell.step(std::span(rows).subspan(row * x.width(), x.width()), h, c);
        std::ranges::copy(h, out.values.begin() + row * out.width() + direction * state());
      }
      std::ranges::copy(h, h_at);
      std::ranges::copy(c, c_at);
    }
  }
  Arguments all{{"out", out}, {"h_n", h_n}};
  if (op == "lstm") all["c_n"] = c_n;
  return all;
}

}  // namespace raglan::test
