#include "generators/support/storage.h"

#include <cmath>

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::ConciseCasts;
using Internal::Call;

/// Rounds to nearest, ties to even. Adding would carry a NaN into infinity or the sign, so it is kept apart.
Expr to_bfloat16(const Expr& value) {
  const Expr bits = reinterpret<std::uint32_t>(value);
  return u16(select(is_nan(value), bits | 0x400000, bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

/// Without these features Halide emulates its float16 conversions, and turns NaN into infinity.
Expr lacks_float16() { return !target_has_feature(Target::F16C) && !target_has_feature(Target::ARMFp16); }

constexpr int float16_infinity = 0x7c00;
constexpr int float16_rebias = (127 - 15) << 23;

Expr from_float16_by_hand(const Expr& word) {
  const Expr magnitude = i32(word & 0x7fff);
  const Expr normal =
      (magnitude << 13) + select(magnitude < float16_infinity, float16_rebias, 2 * float16_rebias);
  const Expr bits = select(magnitude < 0x400, reinterpret<int>(f32(magnitude) * 0x1p-24F), normal);
  return reinterpret<float>(u32(bits) | (u32(word) >> 15 << 31));
}

Expr to_float16_by_hand(const Expr& value) {
  const Expr bits = reinterpret<std::uint32_t>(value);
  const Expr magnitude = i32(bits & 0x7fffffff);
  const Expr normal =
      min((magnitude - float16_rebias + 0xfff + ((magnitude >> 13) & 1)) >> 13, float16_infinity);
  // Floats near 0.5 are as far apart as subnormal halves, so adding it does the rounding.
  const Expr subnormal = reinterpret<int>(reinterpret<float>(magnitude) + 0.5F) & 0x7ff;
  const Expr rounded =
      select(magnitude > 0x7f800000, 0x7e00, magnitude < float16_rebias + (1 << 23), subnormal, normal);
  return u16(u32(rounded) | (bits >> 31 << 15));
}

/// A GPU kernel is lowered once, and each back end then has its own way.
Expr on_gpu() { return target_has_feature(Target::OpenCL); }

Expr from_float16(const Expr& word) {
  return select(on_gpu(), Call::make(Float(32), from_float16_marker, {word}, Call::PureExtern),
                lacks_float16(), from_float16_by_hand(word), f32(reinterpret(Float(16), word)));
}

Expr to_float16(const Expr& value) {
  return select(on_gpu(), Call::make(UInt(16), to_float16_marker, {value}, Call::PureExtern), lacks_float16(),
                to_float16_by_hand(value), reinterpret<std::uint16_t>(cast(Float(16), value)));
}

class ConvertByHand : public Internal::IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    if (call->name != from_float16_marker && call->name != to_float16_marker) return IRMutator::visit(call);
    const Expr given = Internal::Variable::make(call->args[0].type(), Internal::unique_name('h'));
    const Expr result = (call->type.is_float() ? from_float16_by_hand : to_float16_by_hand)(given);
    return Internal::Let::make(given.as<Internal::Variable>()->name, mutate(call->args[0]), result);
  }
};

// Rounding to odd sets the last bit whenever something was dropped. A later rounding to fewer bits then gives
// what one direct rounding would have.

Expr float64_to_odd_float32(const Expr& value) {
  const Expr nearest = f32(value);
  const Expr truncated = reinterpret<std::uint32_t>(nearest) - u32(abs(f64(nearest)) > abs(value));
  return reinterpret<float>(select(f64(nearest) == value, truncated, truncated | 1));
}

Expr int64_to_odd_float64(const Expr& value) {
  constexpr int dropped = (1 << 11) - 1;
  const Expr coarse = (value & ~dropped) | (((value & dropped) + dropped) & (dropped + 1));
  return f64(select(abs(value) >> 53 == 0, value, coarse));
}

Expr to_integer_saturating(const Expr& value, const Type& type) {
  const auto constant = [&](double number) { return Internal::make_const(value.type(), number); };
  const double past_highest = std::ldexp(1.0, type.is_int() ? type.bits() - 1 : type.bits());
  const Expr lowest = constant(type.is_int() ? -past_highest : 0);
  const Expr fits_above = value < constant(past_highest);
  const Expr in_range = select(fits_above, select(value > lowest, value, lowest), constant(0));
  return select(fits_above || is_nan(value), cast(type, in_range), type.max());
}

}  // namespace

Type word_type(int bytes) { return UInt(8 * bytes); }

Type word_type(DType dtype) { return word_type(size_of(dtype)); }

Type compute_type(DType dtype) {
  const int bits = 8 * size_of(compute_dtype(dtype));
  if (is_float(dtype)) return Float(bits);
  return dtype == DType::uint8 || dtype == DType::boolean ? UInt(bits) : Int(bits);
}

Expr decode(DType dtype, const Expr& word) {
  const Expr bits = cast(word_type(dtype), word);
  switch (dtype) {
    case DType::float16: return from_float16(bits);
    case DType::bfloat16: return reinterpret<float>(u32(bits) << 16);
    case DType::boolean: return min(bits, 1);
    default: return reinterpret(compute_type(dtype), bits);
  }
}

Expr encode(DType dtype, const Expr& value) {
  switch (dtype) {
    case DType::float16: return to_float16(value);
    case DType::bfloat16: return to_bfloat16(value);
    default: return is_float(dtype) ? reinterpret(word_type(dtype), value) : cast(word_type(dtype), value);
  }
}

Internal::Stmt with_float16_by_hand(const Internal::Stmt& code) { return ConvertByHand().mutate(code); }

Expr convert(const Expr& value, DType dtype) {
  const Type from = value.type();
  const Type to = compute_type(dtype);
  if (dtype == DType::boolean) return select(value == 0, u8(0), u8(1));
  if (!is_float(dtype)) {
    return from.is_float() ? to_integer_saturating(value, to) : cast(word_type(dtype), value);
  }
  if (dtype == compute_dtype(dtype) || Float(32).can_represent(from)) return cast(to, value);
  return float64_to_odd_float32(from == Int(64) ? int64_to_odd_float64(value) : f64(value));
}

}  // namespace raglan::gen
