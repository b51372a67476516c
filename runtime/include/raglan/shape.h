#pragma once

#include <raglan/export.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace raglan {

inline constexpr int max_rank = 9;

/// A borrowed list of integers, for parameters: `{2, 3}`, a vector, an array, a span or a `Shape`.
class IntList : public std::span<const std::int64_t> {
 public:
  using span::span;
  constexpr IntList() noexcept = default;
  constexpr IntList(span values) noexcept : span(values) {}
  constexpr IntList(std::initializer_list<std::int64_t> values) noexcept
      : span(values.begin(), values.size()) {}
};

/// The sizes of a tensor's dimensions, outermost first. It never allocates.
class RAGLAN_API Shape {
 public:
  /// Rank 0: one element.
  constexpr Shape() noexcept = default;
  /// Throws `Error` for more than `max_rank` sizes. Functions that take an `IntList` return that error
  /// instead.
  explicit Shape(IntList sizes);

  [[nodiscard]] constexpr int rank() const noexcept { return rank_; }
  [[nodiscard]] constexpr std::int64_t elements() const noexcept {
    std::int64_t product = 1;
    for (const std::int64_t size : *this) product *= size;
    return product;
  }

  constexpr std::int64_t operator[](int axis) const noexcept { return sizes_[axis]; }
  constexpr std::int64_t& operator[](int axis) noexcept { return sizes_[axis]; }
  [[nodiscard]] constexpr const std::int64_t* begin() const noexcept { return sizes_.data(); }
  [[nodiscard]] constexpr const std::int64_t* end() const noexcept { return sizes_.data() + rank_; }

  friend constexpr bool operator==(const Shape& a, const Shape& b) noexcept {
    return std::ranges::equal(a, b);
  }

 private:
  std::array<std::int64_t, max_rank> sizes_{};
  int rank_ = 0;
};

}  // namespace raglan
