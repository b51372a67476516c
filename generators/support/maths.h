// Maths functions for kernels. Halide's own versions mishandle NaN, infinity or subnormals. These compare
// floats only with `<`, `>` and `==`, because on x86 Halide makes `<=` and `>=` true for NaN.
#pragma once

#include <Halide.h>

namespace raglan::gen::maths {

/// A quotient whose division is deferred, so that multiplying two quotients takes only one division.
struct Ratio {
  Halide::Expr numerator, denominator;

  [[nodiscard]] Halide::Expr value() const { return numerator / denominator; }
  Ratio operator*(const Ratio& other) const {
    return {numerator * other.numerator, denominator * other.denominator};
  }
};

using Halide::Expr;

/// These return NaN if either argument is NaN, and `a` on a tie.
Expr max(const Expr& a, const Expr& b);
Expr min(const Expr& a, const Expr& b);

// For float32 these are vector code that is accurate over the whole range. For float64 they call libm.
Expr exp(const Expr& x);
Expr log(const Expr& x);
Expr tanh(const Expr& x);
Expr sigmoid(const Expr& x);

// Faster versions for the activations of layers. They take half the instructions, are vector code for float64
// too, and are accurate to 16 ulp. Both reach their limits exactly.
Ratio quick_sigmoid(const Expr& x);
Ratio quick_tanh(const Expr& x);
/// x times its `quick_sigmoid`.
Expr quick_silu(const Expr& x);

/// Returns exp(x) * 2^`decay_scale_bits`, to 2 ulp, for x <= 0. It is meant for ratios such as a softmax,
/// where the scale cancels. The scale keeps every result a normal number, so this takes half the work of
/// `exp`. Results that are negligible beside exp(0) are tiny, but not 0.
Expr scaled_decay(const Expr& x);
inline constexpr int decay_scale_bits = 64;

/// Like `scaled_decay` but with no scale, so that the result can multiply any number without overflow. A
/// result that would be subnormal may be 0.
Expr decay(const Expr& x);

/// GELU, which is x times the standard normal distribution function, and its common approximation by `tanh`.
Expr gelu(const Expr& x);
Expr gelu_by_tanh(const Expr& x);
/// The derivatives of those two.
Expr gelu_slope(const Expr& x);
Expr gelu_by_tanh_slope(const Expr& x);
/// A `float32` GELU for the lower precisions, in a third of the instructions. Its absolute error is under
/// 2e-4, or under 1e-6 * x if that is larger.
Expr quick_gelu(const Expr& x);

// These take angles from -pi/2 to pi/2.
Expr sin_near_zero(const Expr& x);
Expr cos_near_zero(const Expr& x);

/// Casts a signed integer to unsigned, so that its arithmetic wraps, and leaves a float as it is. Halide
/// assumes that signed arithmetic never overflows.
Expr wrapping(const Expr& x);

/// `x` with the sign of `sign`.
Expr copy_sign(const Expr& x, const Expr& sign);

}  // namespace raglan::gen::maths
