// Instructions on floats, and conversions to and from them.
#include <algorithm>
#include <limits>

#include "tests/gpu/ptx/operations.h"

namespace ptx {
namespace {

/// An `f16`. It is converted by arithmetic, independently of the library's conversions that it checks.
class Half {
 public:
  explicit Half(Bits bits) : bits_(bits) {}

  static Half nearest(double value) {
    if (std::isnan(value)) return Half(0x7fff);
    const double magnitude = std::min(std::abs(value), 65536.0);
    const int exponent = std::max(std::ilogb(magnitude), -14);
    // The leading bit of the significand, and any carry from rounding it, go into the exponent's field.
    const auto significand = static_cast<Bits>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    return Half((std::signbit(value) ? 0x8000 : 0) + (static_cast<Bits>(exponent + 14) << 10) + significand);
  }

  explicit operator Bits() const { return bits_; }

  [[nodiscard]] double value() const {
    const int field = bits_ >> 10 & 31;
    const int fraction = bits_ & 1023;
    const double magnitude = field == 31  ? (fraction == 0 ? INFINITY : NAN)
                             : field == 0 ? std::ldexp(fraction, -24)
                                          : std::ldexp(1024 + fraction, field - 25);
    return bits_ >> 15 != 0 ? -magnitude : magnitude;
  }

 private:
  std::uint16_t bits_;
};

auto value_of(auto number) { return number; }
double value_of(Half number) { return number.value(); }

/// A `double` has enough bits that rounding first to it, and then to `f16`, gives the nearest result of any
/// basic operation.
template <class T>
T rounded_to(auto value) {
  if constexpr (std::is_same_v<T, Half>) {
    return Half::nearest(static_cast<double>(value));
  } else {
    return static_cast<T>(value);
  }
}

/// The form that ends in `u` is also true if an operand is NaN.
template <class T, class Compare>
void add_comparison(Operations& table, const std::string& name, const std::string& type) {
  static constexpr auto is_unordered = [](T a, T b) { return std::isunordered(value_of(a), value_of(b)); };
  table["setp." + name + type] =
      operation([](T a, T b) { return !is_unordered(a, b) && Compare()(value_of(a), value_of(b)); });
  table["setp." + name + "u" + type] =
      operation([](T a, T b) { return is_unordered(a, b) || Compare()(value_of(a), value_of(b)); });
}

/// Converting to an integer saturates. NaN gives 0, or only the top bit if either type has 64 bits.
template <class Integer, class T>
Integer saturated(double whole) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(whole)) {
    return static_cast<Integer>(sizeof(T) == 8 || sizeof(Integer) == 8 ? Bits{1} << (8 * sizeof(Integer) - 1)
                                                                       : 0);
  }
  if (whole >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<Integer>(std::max(whole, static_cast<double>(Limits::min())));
}

template <class T, double (*round)(double)>
void add_rounding_to_integers(Operations& table, const std::string& opcode, const std::string& type) {
  table[opcode + type + type] = operation([](T a) { return rounded_to<T>(round(value_of(a))); });
  for_each_integer_type([&]<class Integer>(Integer, const std::string& to) {
    table[opcode + to + type] = operation([](T a) { return saturated<Integer, T>(round(value_of(a))); });
  });
}

template <class T>
void add_for_any_float(Operations& table, const std::string& type) {
  // With no rounding modifier, an instruction rounds to nearest, and `ptxas` may fuse it into an FMA. The
  // interpreter never fuses. tests/gpu/test_ptx.py checks that no `f32` product lacks a modifier.
  for (const std::string& suffix : {type, ".rn" + type}) {
    table["add" + suffix] = operation([](T a, T b) { return rounded_to<T>(value_of(a) + value_of(b)); });
    table["sub" + suffix] = operation([](T a, T b) { return rounded_to<T>(value_of(a) - value_of(b)); });
    table["mul" + suffix] = operation([](T a, T b) { return rounded_to<T>(value_of(a) * value_of(b)); });
  }
  add_comparison<T, std::equal_to<>>(table, "eq", type);
  add_comparison<T, std::not_equal_to<>>(table, "ne", type);
  add_comparison<T, std::less<>>(table, "lt", type);
  add_comparison<T, std::less_equal<>>(table, "le", type);
  add_comparison<T, std::greater<>>(table, "gt", type);
  add_comparison<T, std::greater_equal<>>(table, "ge", type);
  table["setp.nan" + type] = operation([](T a, T b) { return std::isunordered(value_of(a), value_of(b)); });
  table["setp.num" + type] = operation([](T a, T b) { return !std::isunordered(value_of(a), value_of(b)); });

  add_rounding_to_integers<T, std::nearbyint>(table, "cvt.rni", type);
  add_rounding_to_integers<T, std::trunc>(table, "cvt.rzi", type);
  add_rounding_to_integers<T, std::floor>(table, "cvt.rmi", type);
  add_rounding_to_integers<T, std::ceil>(table, "cvt.rpi", type);
  for_each_integer_type([&]<class Integer>(Integer, const std::string& from) {
    table["cvt.rn" + type + from] = operation([](Integer a) { return rounded_to<T>(a); });
  });
}

/// A NaN is ignored unless both operands are NaN, and -0 is less than +0.
template <class T>
T minimum(T a, T b) {
  return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a;
}

template <class T>
void add_for_single_or_double(Operations& table, const std::string& type) {
  table["fma.rn" + type] = operation([](T a, T b, T c) { return std::fma(a, b, c); });
  table["div.rn" + type] = operation([](T a, T b) { return a / b; });
  table["rcp.rn" + type] = operation([](T a) { return 1 / a; });
  table["sqrt.rn" + type] = operation([](T a) { return std::sqrt(a); });
  table["abs" + type] = operation([](T a) { return std::abs(a); });
  table["neg" + type] = operation([](T a) { return -a; });
  // This one only moves a bit, so it keeps a NaN as it is.
  table["copysign" + type] = operation([](Bits sign, Bits magnitude) {
    constexpr Bits sign_bit = Bits{1} << (8 * sizeof(T) - 1);
    return (sign & sign_bit) | (magnitude & ~sign_bit);
  });
  table["min" + type] = operation([](T a, T b) { return minimum(a, b); });
  table["max" + type] = operation([](T a, T b) { return -minimum(-a, -b); });
}

template <class Narrow, class Wide>
void add_conversions(Operations& table, const std::string& narrow, const std::string& wide) {
  table["cvt" + wide + narrow] = operation([](Narrow a) { return static_cast<Wide>(value_of(a)); });
  table["cvt.rn" + narrow + wide] = operation([](Wide a) { return rounded_to<Narrow>(a); });
}

float flushed(float a) { return std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(0.0F, a) : a; }

}  // namespace

void add_float_operations(Operations& table) {
  add_for_any_float<Half>(table, ".f16");
  add_for_any_float<float>(table, ".f32");
  add_for_any_float<double>(table, ".f64");
  add_for_single_or_double<float>(table, ".f32");
  add_for_single_or_double<double>(table, ".f64");
  add_conversions<Half, float>(table, ".f16", ".f32");
  add_conversions<Half, double>(table, ".f16", ".f64");
  add_conversions<float, double>(table, ".f32", ".f64");
  // The hardware may be off by one ulp. To expose code that assumes better, this returns the second-nearest
  // float whenever the result is inexact.
  table["rcp.approx.ftz.f32"] = operation([](float a) {
    const double exact = 1.0 / flushed(a);
    const auto nearest = static_cast<float>(exact);
    return flushed(nearest == exact ? nearest
                                    : std::nextafter(nearest, exact < nearest ? -INFINITY : INFINITY));
  });
}

}  // namespace ptx
