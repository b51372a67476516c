#include "generators/compiler/passes/libm.h"
#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/division.op.h"

namespace raglan::gen {
namespace {

using maths::copy_sign;
using maths::wrapping;

Expr zero_like(const Expr& x) { return Halide::cast(x.type(), 0); }

/// Dividing the lowest integer by -1 traps, so the callers handle that divisor separately.
Expr safe_divisor(const Expr& y) { return select(y == -1, 1, y); }

Expr divide(const Expr& x, const Expr& y) {
  if (x.type().is_float()) return x / y;
  return select(y == -1, 0 - wrapping(x), wrapping(div_round_to_zero(x, safe_divisor(y))));
}

/// Returns the exact remainder, with the sign of `x`. Halide's `%` has neither property.
Expr truncated_remainder(const Expr& x, const Expr& y) {
  return x.type().is_float() ? libm("fmod", x, y) : mod_round_to_zero(x, safe_divisor(y));
}

/// Whether truncating the quotient rounded it up.
Expr rounded_up(const Expr& remainder, const Expr& y) {
  return (remainder < 0 && y > 0) || (remainder > 0 && y < 0);
}

Expr modulo(const Expr& x, const Expr& y) {
  const Expr remainder = truncated_remainder(x, y);
  const Expr result = wrapping(remainder) + wrapping(select(rounded_up(remainder, y), y, zero_like(y)));
  return x.type().is_float() ? copy_sign(result, y) : result;
}

Expr floor_divide(const Expr& x, const Expr& y) {
  const Expr remainder = truncated_remainder(x, y);
  const Expr excess = wrapping(select(rounded_up(remainder, y), zero_like(x) + 1, zero_like(x)));
  if (!x.type().is_float()) return divide(x, y) - excess;
  // `floor(x / y)` is one too high when the quotient rounds up to a whole number, as in 1 // 0.1.
  const Expr nearly_whole = (x - remainder) / y - excess;
  const Expr below = floor(nearly_whole);
  const Expr whole = select(nearly_whole - below > 0.5F, below + 1, below);
  return select(y == 0, x / y, copy_sign(whole, x / y));
}

}  // namespace

std::vector<Kernel> kernels() {
  const auto division = [](DType dtype) {
    return binary(divide, is_float(dtype) ? Cost::heavy : Cost::scalar);
  };
  return {elementwise(decl::elementwise_div, division),
          elementwise(decl::elementwise_floordiv, binary(floor_divide, Cost::scalar)),
          elementwise(decl::elementwise_mod, binary(modulo, Cost::scalar))};
}

}  // namespace raglan::gen
