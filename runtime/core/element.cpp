#include "runtime/core/element.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "runtime/core/refuse.h"

namespace raglan {
namespace {

static_assert(std::endian::native == std::endian::little, "elements travel in the low bytes of 64 bits");
static_assert(std::numeric_limits<long double>::digits >= 64, "a long double must hold any int64");

/// A 16-bit float: a sign, an exponent, and `fraction_bits`.
template <int fraction_bits>
struct HalfFormat {
  static constexpr int bias = (1 << (14 - fraction_bits)) - 1;
  static constexpr unsigned one = 1U << fraction_bits;
  static constexpr unsigned infinity = 0x8000 - one;

  /// Rounds once. Going through float32 would round twice.
  static std::uint16_t encode(long double value) {
    const unsigned sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return sign | infinity | one / 2;
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    if (exponent > bias) return sign | infinity;
    // The implicit leading 1 is added into the exponent field, and so is a carry from rounding.
    const auto steps = std::lrint(std::ldexp(std::fabs(value), fraction_bits - exponent));
    return sign | (((exponent + bias - 1) << fraction_bits) + steps);
  }

  static float decode(std::uint16_t bits) {
    const unsigned magnitude = bits & 0x7fffU;
    const int exponent = std::max(static_cast<int>(magnitude / one), 1);
    const auto steps = static_cast<float>(magnitude - (exponent - 1) * one);
    const float value = magnitude > infinity    ? std::numeric_limits<float>::quiet_NaN()
                        : magnitude == infinity ? std::numeric_limits<float>::infinity()
                                                : std::ldexp(steps, exponent - bias - fraction_bits);
    return bits == magnitude ? value : -value;
  }
};

using IeeeHalf = HalfFormat<10>;
using BrainHalf = HalfFormat<7>;

std::uint64_t round_to_float(const Scalar& value, DType dtype) {
  switch (dtype) {
    case DType::float16: return IeeeHalf::encode(exact_value(value));
    case DType::bfloat16: return BrainHalf::encode(exact_value(value));
    case DType::float32: return std::bit_cast<std::uint32_t>(static_cast<float>(exact_value(value)));
    default: return std::bit_cast<std::uint64_t>(value.real());
  }
}

std::uint64_t exact_integer(std::string_view name, const Scalar& value, DType dtype) {
  const Scalar lowest = lowest_of(dtype);
  const Scalar highest = highest_of(dtype);
  const long double exact = exact_value(value);
  const bool whole = value.is_integer() || std::trunc(value.real()) == value.real();
  if (dtype == DType::int64 && !value.is_integer() && exact == exact_value(lowest)) {
    refuse(StatusCode::invalid_argument,
           "{} is a float that rounds to -2^63, so int64 may not hold it; give an integer", name);
  }
  if (!whole || exact < exact_value(lowest) || exact > exact_value(highest)) {
    refuse(StatusCode::invalid_argument, "{} is {}, but {} holds whole numbers from {} to {}", name, value,
           dtype, lowest, highest);
  }
  return exact < 0 ? static_cast<std::int64_t>(exact) : static_cast<std::uint64_t>(exact);
}

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

}  // namespace

Float16::Float16(double value) noexcept : bits(IeeeHalf::encode(value)) {}
Float16::operator float() const noexcept { return IeeeHalf::decode(bits); }
BFloat16::BFloat16(double value) noexcept : bits(BrainHalf::encode(value)) {}
BFloat16::operator float() const noexcept { return BrainHalf::decode(bits); }

Scalar lowest_of(DType dtype) {
  if (is_float(dtype)) return -std::numeric_limits<double>::infinity();
  return is_unsigned(dtype) ? 0 : -highest_of(dtype).integer() - 1;
}

Scalar highest_of(DType dtype) {
  if (is_float(dtype)) return std::numeric_limits<double>::infinity();
  const int value_bits = dtype == DType::boolean ? 1 : 8 * size_of(dtype) - (is_unsigned(dtype) ? 0 : 1);
  return ~std::uint64_t{0} >> (64 - value_bits);
}

long double exact_value(const Scalar& number) {
  if (number.is_integer()) return static_cast<long double>(number.integer());
  return is_int64_or_uint64(number) ? static_cast<long double>(static_cast<std::uint64_t>(number.integer()))
                                    : number.real();
}

Element to_element(std::string_view name, const Scalar& value, DType dtype, Overflow overflow) {
  if (!is_float(dtype)) return {value, exact_integer(name, value, dtype)};
  const std::uint64_t bits = round_to_float(value, dtype);
  if (overflow == Overflow::refused && std::isfinite(value.real()) &&
      std::isinf(read_element(&bits, dtype).real())) {
    refuse(StatusCode::invalid_argument, "{} is {}, which is too large for {}", name, value, dtype);
  }
  return {value, bits};
}

Scalar read_element(const void* element, DType dtype) {
  switch (dtype) {
    case DType::float32: return load<float>(element);
    case DType::float64: return load<double>(element);
    case DType::float16: return IeeeHalf::decode(load<std::uint16_t>(element));
    case DType::bfloat16: return BrainHalf::decode(load<std::uint16_t>(element));
    case DType::int8: return load<std::int8_t>(element);
    case DType::uint8: return load<std::uint8_t>(element);
    case DType::int32: return load<std::int32_t>(element);
    case DType::int64: return load<std::int64_t>(element);
    case DType::int16: return load<std::int16_t>(element);
    case DType::uint16: return load<std::uint16_t>(element);
    case DType::uint32: return load<std::uint32_t>(element);
    case DType::uint64: return load<std::uint64_t>(element);
    default: return load<std::uint8_t>(element) != 0;
  }
}

void write_element(void* element, DType dtype, std::uint64_t bits) {
  std::memcpy(element, &bits, size_of(dtype));
}

}  // namespace raglan
