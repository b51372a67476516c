// Unless said otherwise, the polynomials are minimax fits of relative error, each good to a tenth of an ulp
// before rounding.
#include "generators/support/maths.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>
#include <vector>

#include "generators/compiler/passes/multiply_add.h"
#include "generators/support/literal.h"

namespace raglan::gen::maths {
namespace {

using Halide::reinterpret;
using Halide::select;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

// ln 2 in two parts. The first has 9 bits, so its product with any exponent is exact.
constexpr float ln2_high = 355.0F / 512;
constexpr float ln2_low = -2.12194440e-4F;
constexpr double ln2_high_64 = 355.0 / 512;
constexpr double ln2_low_64 = -2.121944400546905827679e-4;

/// c[0] + c[1] x + ... Pairing the terms halves the chain of dependent operations that Horner's rule has.
Expr polynomial(const Expr& x, const std::vector<float>& c) {
  const Expr square = x * x;
  const auto pair = [&](std::size_t i) { return i + 1 < c.size() ? c[i] + c[i + 1] * x : Expr(c[i]); };
  std::size_t i = (c.size() - 1) / 2 * 2;
  Expr sum = pair(i);
  while (i > 0) sum = pair(i -= 2) + square * sum;
  return sum;
}

Expr power_of_two(const Expr& exponent) { return reinterpret<float>((exponent + 127) << 23); }

/// exp(x) as `fraction` times 2^`exponent`.
struct SplitExp {
  explicit SplitExp(const Expr& x) {
    // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
    constexpr float rounder = 12582912.0F;
    const Expr shifted = x * std::numbers::log2e_v<float> + rounder;
    const Expr n = shifted - rounder;
    const Expr r = (x - n * ln2_high) - n * ln2_low;
    const Expr curve = polynomial(r, {0.49999994F, 0.16666521F, 0.041668262F, 0.00836867F, 0.0013820912F});
    fraction = 1.0F + (r + r * r * curve);
    exponent = reinterpret<int>(reinterpret<std::uint32_t>(shifted) - 0x4b400000);
  }

  Expr fraction;
  Expr exponent;
};

Expr like(const Expr& x, double value) { return literal(x.type(), value); }

// With the bound as the first operand, each of these is one instruction, and passes a NaN through.
Expr at_least(double low, const Expr& x) { return select(like(x, low) > x, like(x, low), x); }
Expr at_most(double high, const Expr& x) { return select(like(x, high) < x, like(x, high), x); }

/// Returns `result`, or NaN where `x` is NaN. Setting every bit is cheaper than a blend.
Expr propagate_nan(const Expr& x, const Expr& result) {
  const Halide::Type word = Halide::UInt(x.type().bits());
  return reinterpret(x.type(), reinterpret(word, result) | select(is_nan(x), word.max(), word.min()));
}

bool is_double(const Expr& x) { return x.type().bits() == 64; }

/// Splits exp(`factor` x) * 2^`scale_bits` into exp(`factor` `rest`) * `power`, in few instructions. `factor`
/// is a power of two or the negative of one, and is folded into the constants. `power` may be infinite, but
/// not subnormal.
struct FusedSplitExp {
  FusedSplitExp(const Expr& x, int scale_bits, double factor = 1) : factor(factor) {
    const int fraction_bits = is_double(x) ? 52 : 23;
    const int bias = is_double(x) ? 1023 : 127;
    const Expr rounder = like(x, std::ldexp(1.5, fraction_bits) + bias + scale_bits);
    const Expr shifted = multiply_add(x, like(x, factor * std::numbers::log2e), rounder);
    const Expr minus_n = rounder - shifted;
    rest = multiply_add(minus_n, like(x, (is_double(x) ? ln2_high_64 : ln2_high) / factor), x) +
           minus_n * like(x, (is_double(x) ? ln2_low_64 : ln2_low) / factor);
    if (!is_double(x)) {
      // The nearest float32 to ln 2 is so close to it that one fused step is enough.
      rest = select(has_multiply_add(), multiply_add(minus_n, like(x, std::numbers::ln2 / factor), x), rest);
    }
    power = reinterpret(x.type(), reinterpret(Halide::UInt(x.type().bits()), shifted) << fraction_bits);
  }

  /// (`fraction` - 1) / `rest`.
  [[nodiscard]] Expr slope() const {
    std::vector<double> terms{0.9999997, 0.49999145, 0.1666764, 0.04189839, 0.008290229};
    if (is_double(rest)) {
      terms = {1};
      while (terms.size() < 13) terms.push_back(terms.back() / static_cast<double>(terms.size() + 1));
    }
    for (double power_of_factor = 1; double& term : terms) term *= power_of_factor *= factor;
    Expr sum = like(rest, terms.back());
    for (const double term : terms | std::views::reverse | std::views::drop(1)) {
      sum = multiply_add(sum, rest, like(rest, term));
    }
    return sum;
  }

  /// exp(`factor` `rest`).
  [[nodiscard]] Expr fraction() const { return multiply_add(slope(), rest, like(rest, 1)); }

  double factor;
  Expr rest;
  Expr power;
};

/// Returns the coefficients of the polynomial that interpolates `function` at `count` Chebyshev nodes in
/// -1..1. That is close to the minimax fit.
std::vector<long double> chebyshev_fit(const auto& function, int count) {
  std::vector<long double> points;
  std::vector<long double> differences;
  for (int i = 0; i < count; ++i) {
    points.push_back(std::cos(std::numbers::pi_v<long double> * (i + 0.5L) / count));
    long double value = function(points[i]);
    for (int j = 0; j < i; ++j) value = (value - differences[j]) / (points[i] - points[j]);
    differences.push_back(value);
  }
  std::vector<long double> powers(count);
  for (int i = count - 1; i >= 0; --i) {
    for (int j = count - 1; j >= 0; --j) {
      powers[j] = (j > 0 ? powers[j - 1] : differences[i]) - points[i] * powers[j];
    }
  }
  return powers;
}

/// Returns the probability that a standard normal number is above `a`, which must not be negative. Divided by
/// exp(-a^2 / 2), it is nearly proportional to s = 1 / (a + 4), so a polynomial in s corrects the rest.
Expr normal_tail(const Expr& a) {
  constexpr double shift = 4;
  const double last = is_double(a) ? 38 : 14;  // Beyond this the result is 0.
  const double middle = (1 / shift + 1 / (last + shift)) / 2;
  const double radius = 1 / shift - middle;
  const auto exact = [&](long double t) {
    const long double s = middle + radius * t;
    const long double at = 1 / s - shift;
    return std::erfc(at / std::numbers::sqrt2_v<long double>) / 2 * std::exp(at * at / 2) / s;
  };
  const Expr near = at_most(last, a);
  const Expr s = like(a, 1) / (near + like(a, shift));
  const Expr from_middle = s - like(a, middle);
  const std::vector<long double> powers = chebyshev_fit(exact, is_double(a) ? 21 : 9);
  const auto term = [&](int i) { return like(a, static_cast<double>(powers[i] / std::pow(radius, i))); };
  int i = static_cast<int>(powers.size()) - 1;
  Expr sum = term(i);
  while (i > 0) sum = multiply_add(sum, from_middle, term(--i));
  const FusedSplitExp split(at_most(is_double(a) ? 1418.2 : 176, near * near), 0, -0.5);
  return sum * s * split.fraction() * split.power;
}

}  // namespace

Expr max(const Expr& a, const Expr& b) {
  return a.type().is_float() ? propagate_nan(b, select(b > a, b, a)) : Halide::max(a, b);
}

Expr min(const Expr& a, const Expr& b) {
  return a.type().is_float() ? propagate_nan(b, select(b < a, b, a)) : Halide::min(a, b);
}

Expr exp(const Expr& x) {
  if (is_double(x)) return Halide::exp(x);
  const auto [fraction, exponent] = SplitExp(at_most(89, at_least(-104, x)));
  // Scaling in two steps reaches both infinity and the subnormals.
  const Expr half = exponent >> 1;
  return fraction * power_of_two(half) * power_of_two(exponent - half);
}

Expr scaled_decay(const Expr& x) {
  const FusedSplitExp split(at_least(is_double(x) ? -750 : -110, x), decay_scale_bits);
  return split.fraction() * split.power;
}

Expr decay(const Expr& x) {
  // At this bound every bit of the power is 0.
  const FusedSplitExp split(at_least(is_double(x) ? -709.1 : -88, x), 0);
  return split.fraction() * split.power;
}

Expr gelu(const Expr& x) {
  const Expr tail = normal_tail(abs(x));
  return x * select(x < 0, tail, like(x, 1) - tail);
}

Expr gelu_by_tanh(const Expr& x) {
  const double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * quick_sigmoid(x * multiply_add(x * x, like(x, 0.044715 * slope), like(x, slope))).value();
}

// Beyond 40 both slopes are exactly 0 or 1. The bound keeps an infinite `x` from multiplying a zero.
Expr gelu_slope(const Expr& x) {
  const Expr t = at_most(40, at_least(-40, x));
  const Expr tail = normal_tail(abs(t));
  const Expr density = decay(t * t * like(x, -0.5)) * like(x, std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  return multiply_add(t, density, select(t < 0, tail, like(x, 1) - tail));
}

Expr gelu_by_tanh_slope(const Expr& x) {
  const double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const Expr t = at_most(40, at_least(-40, x));
  const Expr inner = t * multiply_add(t * t, like(x, 0.044715 * slope), like(x, slope));
  const Expr inner_slope = multiply_add(t * t, like(x, 3 * 0.044715 * slope), like(x, slope));
  return quick_sigmoid(inner).value() *
         multiply_add(t * inner_slope, quick_sigmoid(-inner).value(), like(x, 1));
}

Expr quick_gelu(const Expr& x) {
  // The normal distribution function is about 1/2 + t P(t^2), where t is x limited to -4..4. P is a minimax
  // fit of the absolute error of GELU.
  constexpr std::array terms{0.39787033F,   -0.06455448F,    0.008763717F, -0.00081219216F,
                             4.776432e-05F, -1.5888467e-06F, 2.258855e-08F};
  const Expr bounded_below = at_least(-4, x);
  const Expr t = at_most(4, bounded_below);
  Expr sum = terms.back();
  for (const float term : terms | std::views::reverse | std::views::drop(1)) {
    sum = multiply_add(sum, t * t, term);
  }
  return bounded_below * multiply_add(sum, t, 0.5F);
}

Expr log(const Expr& x) {
  if (is_double(x)) return Halide::log(x);
  const Expr subnormal = x < std::numeric_limits<float>::min();
  const Expr bits = reinterpret<std::uint32_t>(select(subnormal, x * 0x1p23F, x));
  // x = (1 + f) 2^n, with 1 + f between the square roots of 1/2 and 2.
  constexpr int root_half = 0x3f3504f3;
  const Expr offset_bits = reinterpret<int>(bits - root_half);
  const Expr n = Halide::cast<float>((offset_bits >> 23) - select(subnormal, 23, 0));
  const Expr f = reinterpret<float>((offset_bits & 0x7fffff) + root_half) - 1.0F;
  const Expr curve = polynomial(f, {-0.49999988F, 0.33333325F, -0.2500161F, 0.20002013F, -0.1660843F,
                                    0.14180596F, -0.132475F, 0.12914729F, -0.0762317F});
  const Expr finite = (f + (f * f * curve + n * ln2_low)) + n * ln2_high;
  return select(x > 0.0F, select(x == infinity, x, finite), select(x == 0.0F, -infinity, not_a_number));
}

Expr tanh(const Expr& x) {
  if (is_double(x)) return Halide::tanh(x);
  const Expr a = abs(x);
  const Expr square = a * a;
  const Expr curve =
      polynomial(square, {-0.33333284F, 0.13331485F, -0.053742986F, 0.020648977F, -0.0057152873F});
  const auto [fraction, exponent] = SplitExp(at_most(20, a + a));
  const Expr far = 1.0F - 2.0F / (fraction * power_of_two(exponent) + 1.0F);
  return copy_sign(select(a < 0.625F, a + a * square * curve, far), x);
}

Expr sigmoid(const Expr& x) {
  // exp(-|x|) cannot overflow, and it preserves tiny results.
  const Expr one = literal(x.type(), 1);
  const Expr e = maths::exp(copy_sign(x, -one));
  return select(x < 0, e, one) / (one + e);
}

Ratio quick_sigmoid(const Expr& x) {
  const Expr one = like(x, 1);
  const FusedSplitExp split(at_least(is_double(x) ? -710 : -89, at_most(40, x)), 0, -1);
  return {one, multiply_add(split.fraction(), split.power, one)};
}

Expr quick_silu(const Expr& x) { return x / quick_sigmoid(x).denominator; }

Ratio quick_tanh(const Expr& x) {
  // exp(2x) - 1, with no cancellation near 0.
  const FusedSplitExp split(at_most(20, at_least(-20, x)), 0, 2);
  const Expr growth = multiply_add(split.slope(), split.rest * split.power, split.power - like(x, 1));
  return {growth, growth + like(x, 2)};
}

// These are Taylor series, truncated where the remainder is under half an ulp of 1.
Expr sin_near_zero(const Expr& x) {
  if (is_double(x)) return Halide::sin(x);
  return x * polynomial(x * x, {1, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880, -1.0F / 39916800});
}

Expr cos_near_zero(const Expr& x) {
  if (is_double(x)) return Halide::cos(x);
  return polynomial(x * x,
                    {1, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800, 1.0F / 479001600});
}

Expr wrapping(const Expr& x) {
  return x.type().is_int() ? Halide::cast(Halide::UInt(x.type().bits()), x) : x;
}

Expr copy_sign(const Expr& x, const Expr& sign) {
  const Halide::Type word = Halide::UInt(x.type().bits());
  const Expr rest = word.max() >> 1;
  return reinterpret(x.type(), (reinterpret(word, x) & rest) | (reinterpret(word, sign) & ~rest));
}

}  // namespace raglan::gen::maths
