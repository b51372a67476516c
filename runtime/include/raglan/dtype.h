#pragma once

#include <raglan/export.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace raglan {

/// The type of a tensor's elements. The numbers are stable; new dtypes go at the end.
enum class DType : std::uint8_t {
  float32,
  float64,
  float16,
  bfloat16,
  int8,
  uint8,
  int32,
  int64,
  boolean,
  int16,
  uint16,
  uint32,
  uint64
};

inline constexpr std::array all_dtypes{DType::float32, DType::float64, DType::float16, DType::bfloat16,
                                       DType::int8,    DType::uint8,   DType::int32,   DType::int64,
                                       DType::boolean, DType::int16,   DType::uint16,  DType::uint32,
                                       DType::uint64};

/// Bytes in one element.
[[nodiscard]] constexpr int size_of(DType dtype) noexcept {
  switch (dtype) {
    case DType::float64:
    case DType::int64:
    case DType::uint64: return 8;
    case DType::float32:
    case DType::int32:
    case DType::uint32: return 4;
    case DType::float16:
    case DType::bfloat16:
    case DType::int16:
    case DType::uint16: return 2;
    default: return 1;
  }
}

[[nodiscard]] constexpr bool is_float(DType dtype) noexcept {
  return dtype == DType::float32 || dtype == DType::float64 || dtype == DType::float16 ||
         dtype == DType::bfloat16;
}

/// Whether the dtype has no negative values. That includes `bool`.
[[nodiscard]] constexpr bool is_unsigned(DType dtype) noexcept {
  return dtype == DType::uint8 || dtype == DType::uint16 || dtype == DType::uint32 ||
         dtype == DType::uint64 || dtype == DType::boolean;
}

/// The dtype in which arithmetic on `dtype` is done: `float32` for the two 16-bit floats, and `dtype` itself
/// for the others.
[[nodiscard]] constexpr DType compute_dtype(DType dtype) noexcept {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

/// The dtype's name in every interface. `DType::boolean` is named "bool".
[[nodiscard]] constexpr std::string_view name_of(DType dtype) noexcept {
  switch (dtype) {
    case DType::float32: return "float32";
    case DType::float64: return "float64";
    case DType::float16: return "float16";
    case DType::bfloat16: return "bfloat16";
    case DType::int8: return "int8";
    case DType::uint8: return "uint8";
    case DType::int32: return "int32";
    case DType::int64: return "int64";
    case DType::boolean: return "bool";
    case DType::int16: return "int16";
    case DType::uint16: return "uint16";
    case DType::uint32: return "uint32";
    case DType::uint64: return "uint64";
  }
  return "unknown";
}

[[nodiscard]] constexpr std::optional<DType> dtype_named(std::string_view name) noexcept {
  for (const DType dtype : all_dtypes) {
    if (name_of(dtype) == name) return dtype;
  }
  return std::nullopt;
}

/// An IEEE half-precision number, for storage. Conversion to it rounds to nearest, ties to even.
struct RAGLAN_API Float16 {
  Float16() = default;
  explicit Float16(double value) noexcept;
  explicit operator float() const noexcept;

  std::uint16_t bits = 0;
};

/// The upper half of a float32, for storage. Conversion to it rounds to nearest, ties to even.
struct RAGLAN_API BFloat16 {
  BFloat16() = default;
  explicit BFloat16(double value) noexcept;
  explicit operator float() const noexcept;

  std::uint16_t bits = 0;
};

/// A C++ type that some dtype stores.
template <class T>
concept ElementType =
    std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, Float16> ||
    std::same_as<T, BFloat16> || std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t> ||
    std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t> || std::same_as<T, bool> ||
    std::same_as<T, std::int16_t> || std::same_as<T, std::uint16_t> || std::same_as<T, std::uint32_t> ||
    std::same_as<T, std::uint64_t>;

template <ElementType T>
inline constexpr DType dtype_of = std::same_as<T, float>           ? DType::float32
                                  : std::same_as<T, double>        ? DType::float64
                                  : std::same_as<T, Float16>       ? DType::float16
                                  : std::same_as<T, BFloat16>      ? DType::bfloat16
                                  : std::same_as<T, std::int8_t>   ? DType::int8
                                  : std::same_as<T, std::uint8_t>  ? DType::uint8
                                  : std::same_as<T, std::int32_t>  ? DType::int32
                                  : std::same_as<T, std::int64_t>  ? DType::int64
                                  : std::same_as<T, std::int16_t>  ? DType::int16
                                  : std::same_as<T, std::uint16_t> ? DType::uint16
                                  : std::same_as<T, std::uint32_t> ? DType::uint32
                                  : std::same_as<T, std::uint64_t> ? DType::uint64
                                                                   : DType::boolean;

}  // namespace raglan
