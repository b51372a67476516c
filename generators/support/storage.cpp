#include "generators/support/storage.h"

#include <cmath>

#include "generators/compiler/passes/float16.h"
#include "generators/support/literal.h"

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::ConciseCasts;

/// Rounds to nearest, with ties to even. NaN is handled separately, because the addition could carry it into
/// infinity or into the sign bit.
Expr to_bfloat16(const Expr& value) {
  const Expr bits = reinterpret<std::uint32_t>(value);
  return u16(select(is_nan(value), bits | 0x400000, bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

// Rounding to odd sets the last bit whenever something was dropped. A later rounding to fewer bits then gives
// what one direct rounding would have.

Expr float64_to_odd_float32(const Expr& value) {
  const Expr nearest = f32(value);
  const Expr truncated = reinterpret<std::uint32_t>(nearest) - u32(abs(f64(nearest)) > abs(value));
  return reinterpret<float>(select(f64(nearest) == value, truncated, truncated | 1));
}

Expr int64_to_odd_float64(const Expr& value) {
  const Expr dropped = cast(value.type(), (1 << 11) - 1);
  const Expr coarse = (value & ~dropped) | (((value & dropped) + dropped) & (dropped + 1));
  return f64(select((value.type().is_int() ? abs(value) : value) >> 53 == 0, value, coarse));
}

Expr to_integer_saturating(const Expr& value, const Type& type) {
  const auto constant = [&](double number) { return literal(value.type(), number); };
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
  return is_unsigned(dtype) ? UInt(bits) : Int(bits);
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

Expr convert(const Expr& value, DType dtype) {
  const Type from = value.type();
  const Type to = compute_type(dtype);
  if (dtype == DType::boolean) return select(value == 0, u8(0), u8(1));
  if (!is_float(dtype)) {
    return from.is_float() ? to_integer_saturating(value, to) : cast(word_type(dtype), value);
  }
  if (dtype == compute_dtype(dtype) || Float(32).can_represent(from)) return cast(to, value);
  return float64_to_odd_float32(from.is_int_or_uint() && from.bits() == 64 ? int64_to_odd_float64(value)
                                                                           : f64(value));
}

}  // namespace raglan::gen
