#include "generators/compiler/passes/libm.h"
#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/elementwise_pow.op.h"

namespace raglan::gen {
namespace {

/// Squares and multiplies, once for each bit that the exponent has.
Expr integer_power(const Operands& in) {
  const Expr base = maths::wrapping(in.x);
  const Expr exponent = maths::wrapping(in.y);
  const int bits = base.type().bits();
  Halide::RDom bit(0, bits);
  bit.where(bit < bits - Halide::cast<int>(count_leading_zeros(exponent)));

  Halide::Func power("power");
  power(in.position) = {Halide::cast(base.type(), 1), base};
  const Expr product = power(in.position)[0];
  const Expr square = power(in.position)[1];
  const Expr is_set = ((exponent >> Halide::cast(base.type(), bit)) & 1) == 1;
  power(in.position) = {select(is_set, product * square, product), square * square};
  return power(in.position)[0];
}

// Halide's `pow` is off by tens of ulps, and wrong at zeros and infinities.
Expr power(const Operands& in) { return is_float(in.dtype) ? libm("pow", in.x, in.y) : integer_power(in); }

}  // namespace

std::vector<Kernel> kernels() {
  return {elementwise(decl::elementwise_pow, {.cost = Cost::scalar, .result = power})};
}

}  // namespace raglan::gen
