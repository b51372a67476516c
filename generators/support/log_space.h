// Probabilities as their logarithms, in float64, for the losses that sum over paths.
#pragma once

#include <Halide.h>

#include "generators/support/maths.h"

namespace raglan::gen::log_space {

/// The logarithm of 0.
inline Halide::Expr impossible() { return Halide::Float(64).min(); }

/// Subtracting this from a term that is no larger never gives NaN, even if both are impossible.
inline Halide::Expr finite_or_zero(const Halide::Expr& x) {
  return select(x == impossible(), Halide::Expr(0.0), x);
}

/// The sum of two probabilities, and the share of the first in it, which is computed in `type`.
struct Sum {
  Sum(const Halide::Expr& a, const Halide::Expr& b, const Halide::Type& type) {
    const Halide::Expr larger = select(a > b, a, b);
    const Halide::Expr ratio = maths::decay(Halide::cast(type, select(a > b, b, a) - finite_or_zero(larger)));
    const Halide::Expr one = Halide::cast(type, 1);
    total = larger + Halide::cast<double>(maths::log(one + ratio));
    share = select(a > b, one, ratio) / (one + ratio);
  }

  Halide::Expr total, share;
};

}  // namespace raglan::gen::log_space
