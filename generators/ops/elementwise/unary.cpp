#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/unary.op.h"

namespace raglan::gen {
namespace {

Expr rectify(const Expr& x) { return select(x < 0, Halide::cast(x.type(), 0), x); }

/// Halide's `abs` keeps the sign of -0.0, so floats do not use it. For an integer it returns the unsigned
/// type, which can hold the magnitude of the lowest integer.
Expr magnitude(const Expr& x) {
  return x.type().is_float() ? maths::copy_sign(x, Halide::cast(x.type(), 1)) : abs(x);
}

Kernel maths_function(const decl::Op& op, Expr (*function)(const Expr&)) {
  return elementwise(op, [=](DType dtype) { return unary(function, maths_cost(dtype)); });
}

}  // namespace

std::vector<Kernel> kernels() {
  return {elementwise(decl::relu, unary(rectify)),
          elementwise(decl::abs, unary(magnitude)),
          elementwise(decl::sqrt, unary(Halide::sqrt, Cost::heavy)),
          maths_function(decl::sigmoid, maths::sigmoid),
          maths_function(decl::silu, [](const Expr& x) { return x * maths::sigmoid(x); }),
          maths_function(decl::tanh, maths::tanh),
          maths_function(decl::exp, maths::exp),
          maths_function(decl::log, maths::log)};
}

}  // namespace raglan::gen
