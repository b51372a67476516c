#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

namespace raglan {

/// A number to be converted to a tensor element. Integers stay exact: they never pass through a double.
class Scalar {
 public:
  template <std::floating_point T>
  constexpr Scalar(T value) noexcept : real_(static_cast<double>(value)) {}

  template <std::integral T>
  constexpr Scalar(T value) noexcept
      : real_(static_cast<double>(value)),
        integer_(static_cast<std::int64_t>(value)),
        is_integer_(std::numeric_limits<T>::is_signed || integer_ >= 0) {}

  /// Whether the number was given as an integer that fits `int64`.
  [[nodiscard]] constexpr bool is_integer() const noexcept { return is_integer_; }
  /// The exact value, if `is_integer()`. Otherwise it is the bit pattern of an unsigned integer too large for
  /// `int64`, or 0 for a float.
  [[nodiscard]] constexpr std::int64_t integer() const noexcept { return integer_; }
  /// The nearest double.
  [[nodiscard]] constexpr double real() const noexcept { return real_; }

 private:
  double real_;
  std::int64_t integer_ = 0;
  bool is_integer_ = false;
};

}  // namespace raglan
