// Halide's own versions of these lose NaN, infinity or subnormals. Float comparisons here use only `<`, `>`
// and `==`, because on x86 Halide makes `<=` and `>=` true for NaN.
#pragma once

#include <Halide.h>

namespace raglan::gen::maths {

/// A quotient whose division can wait, so that a product of two takes only one.
struct Ratio {
  Halide::Expr above, below;

  [[nodiscard]] Halide::Expr value() const { return above / below; }
  Ratio operator*(const Ratio& other) const { return {above * other.above, below * other.below}; }
};

using Halide::Expr;

/// NaN if either is. On a tie, `a`.
Expr max(const Expr& a, const Expr& b);
Expr min(const Expr& a, const Expr& b);

// Vector code for float32, right over the whole range; libm for float64.
Expr exp(const Expr& x);
Expr log(const Expr& x);
Expr tanh(const Expr& x);
Expr sigmoid(const Expr& x);

// For the gates of layers: vector code for float64 too, in half the instructions, and good to 16 ulp. Both
// reach their limits exactly.
Ratio quick_sigmoid(const Expr& x);
Ratio quick_tanh(const Expr& x);

/// For terms of a ratio: exp(x) times 2^`decay_scale_bits`, to 2 ulp, where x is not positive. It takes half
/// the work of `exp`, because the scale keeps every result normal. Those too small to show beside exp(0) are
/// tiny, but not 0.
Expr scaled_decay(const Expr& x);
inline constexpr int decay_scale_bits = 64;

/// The same with no scale, so that a term may multiply any number. Those that are not normal may be 0.
Expr decay(const Expr& x);

/// x times the chance that a standard normal number is below it, and the usual estimate of that by `tanh`.
Expr gelu(const Expr& x);
Expr gelu_by_tanh(const Expr& x);

// For angles within a quarter turn of 0.
Expr sin_near_zero(const Expr& x);
Expr cos_near_zero(const Expr& x);

/// A signed integer as the unsigned one with its bits, whose arithmetic wraps; a float as it is. Halide
/// assumes that signed arithmetic never overflows.
Expr wrapping(const Expr& x);

/// `x` with the sign of `sign`.
Expr copy_sign(const Expr& x, const Expr& sign);

}  // namespace raglan::gen::maths
