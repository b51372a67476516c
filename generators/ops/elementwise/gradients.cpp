// The gradients of the elementwise operators. The last input of each kernel is g, the output's gradient.
#include "generators/compiler/passes/libm.h"
#include "generators/kernels/elementwise/elementwise.h"
#include "generators/support/literal.h"

namespace raglan::gen {
namespace {

using Rule = std::function<Results(const Operands& in, const Expr& g)>;

/// A backward pass computes in `float32` or `float64`, and gives a gradient for each of its `operands`.
Kernel backward(const std::string& op, int operands, const std::function<Cost(DType)>& cost,
                const Rule& rule) {
  Kernel kernel{op + "_backward"};
  for (const DType dtype : {DType::float32, DType::float64}) {
    add_elementwise(kernel, {key_of(dtype)},
                    {std::vector(operands + 1, dtype), std::vector(operands, dtype), Broadcast::last_or_none},
                    {cost(dtype), [=](const Operands& in) { return rule(in, in.inputs.back()); }});
  }
  return kernel;
}

Cost light(DType /*dtype*/) { return Cost::light; }
Cost heavy(DType /*dtype*/) { return Cost::heavy; }
Cost scalar(DType /*dtype*/) { return Cost::scalar; }

Expr zero(const Expr& like) { return literal(like.type(), 0); }
Expr one(const Expr& like) { return literal(like.type(), 1); }

/// `slope` takes the one tensor that the operator's gradient declares, which is its input or its output.
Kernel by_slope(const std::string& op, const std::function<Cost(DType)>& cost, Expr (*slope)(const Expr&)) {
  return backward(op, 1, cost, [=](const Operands& in, const Expr& g) { return g * slope(in.x); });
}

// Where a slope is 0, these select 0 rather than multiply, so that an infinite g does not become NaN.

Results relu(const Operands& in, const Expr& g) { return select(in.x > 0, g, zero(g)); }
Results leaky_relu(const Operands& in, const Expr& g) { return select(in.x > 0, g, g * in.constant(0)); }
Results magnitude(const Operands& in, const Expr& g) { return select(in.x > 0, g, in.x < 0, -g, zero(g)); }
Results clip(const Operands& in, const Expr& g) {
  return select(in.x > in.constant(0) && in.x < in.constant(1), g, zero(g));
}

Expr silu_slope(const Expr& x) {
  const Expr s = maths::sigmoid(x);
  return s * (one(x) + x * (one(x) - s));
}

Results larger(const Operands& in, const Expr& g) {
  return {select(in.x > in.y, g, zero(g)), select(in.x > in.y, zero(g), g)};
}

/// Dividing twice avoids the square of y, which could overflow.
Results quotient(const Operands& in, const Expr& g) { return {g / in.y, -(g / in.y) * (in.x / in.y)}; }

Results power(const Operands& in, const Expr& g) {
  const Expr by_base = in.y * libm("pow", in.x, in.y - one(g));
  const Expr by_exponent = libm("pow", in.x, in.y) * maths::log(in.x);
  return {select(in.y == 0, zero(g), g * by_base),
          select(in.x == 0 && (in.y > 0 || in.y == 0), zero(g), g * by_exponent)};
}

}  // namespace

std::vector<Kernel> kernels() {
  return {backward("relu", 1, light, relu),
          backward("leaky_relu", 1, light, leaky_relu),
          backward("abs", 1, light, magnitude),
          backward("clip", 1, light, clip),
          by_slope("sigmoid", light, [](const Expr& out) { return out * (one(out) - out); }),
          by_slope("tanh", light, [](const Expr& out) { return (one(out) - out) * (one(out) + out); }),
          by_slope("exp", light, [](const Expr& out) { return out; }),
          by_slope("silu", maths_cost, silu_slope),
          by_slope("gelu", heavy, maths::gelu_slope),
          by_slope("gelu_by_tanh", heavy, maths::gelu_by_tanh_slope),
          backward("log", 1, heavy, [](const Operands& in, const Expr& g) { return g / in.x; }),
          backward("sqrt", 1, heavy, [](const Operands& in, const Expr& g) { return g / (in.x + in.x); }),
          backward("elementwise_max", 2, light, larger),
          backward("elementwise_div", 2, heavy, quotient),
          backward("elementwise_pow", 2, scalar, power)};
}

}  // namespace raglan::gen
