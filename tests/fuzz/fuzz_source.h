// Turns a fuzzer's bytes into decisions. A zero byte makes the simplest choice, and zeros follow the last
// byte.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <span>
#include <string_view>

namespace raglan::test {

class FuzzSource {
 public:
  explicit FuzzSource(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  std::int64_t below(std::int64_t count) {
    std::int64_t number = byte();
    if (count > 256) number += 256 * byte();
    return number % count;
  }
  bool one_in(int count) { return below(count) == count - 1; }
  auto& one_of(auto& choices) { return *std::next(std::begin(choices), below(std::ssize(choices))); }

  /// An integer that is small, next to a power of two, or at an end of the range.
  std::int64_t edge_integer() {
    if (!one_in(2)) return below(12) - 2;
    const std::uint64_t magnitude = (std::uint64_t{1} << one_of(edge_powers)) + below(3) - 1;
    return static_cast<std::int64_t>(one_in(5) ? 0 - magnitude : magnitude);
  }

  double edge_real() {
    using Limits = std::numeric_limits<double>;
    static constexpr std::array reals{0.0,
                                      0.5,
                                      -0.0,
                                      -2.5,
                                      7e4,
                                      1e19,
                                      1e-300,
                                      -1e39,
                                      Limits::max(),
                                      Limits::infinity(),
                                      -Limits::infinity(),
                                      Limits::quiet_NaN()};
    return one_of(reals);
  }

 private:
  static constexpr std::array edge_powers{3, 4, 5, 6, 7, 8, 10, 15, 16, 20, 30, 31, 31, 32, 40, 62, 63, 63};

  std::int64_t byte() { return next_ < bytes_.size() ? bytes_[next_++] : 0; }

  std::span<const std::uint8_t> bytes_;
  std::size_t next_ = 0;
};

/// Descends a JSON tree at random.
template <class Tree>
Tree& any_part(FuzzSource& source, Tree& json) {
  Tree* part = &json;
  while (part->is_structured() && !part->empty() && !source.one_in(12)) part = &source.one_of(*part);
  return *part;
}

inline void require(bool holds, std::string_view promise, std::string_view detail = "") {
  if (holds) return;
  std::cerr << "This does not hold: " << promise << '\n' << detail << '\n';
  std::abort();
}

}  // namespace raglan::test
