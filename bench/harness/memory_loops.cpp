#include "bench/harness/memory_loops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

namespace raglan::bench {

std::uint32_t read_floats(const float* x, std::int64_t count) {
  constexpr int lanes = 32;
  std::array<std::uint32_t, lanes> seen{};
  for (std::int64_t i = 0; i + lanes <= count; i += lanes) {
    for (int lane = 0; lane < lanes; ++lane) seen[lane] |= std::bit_cast<std::uint32_t>(x[i + lane]);
  }
  return std::ranges::max(seen);
}

// Negating keeps the compiler from calling memcpy, which is timed separately.
void copy_floats(const float* x, float* out, std::int64_t count) {
  std::transform(x, x + count, out, std::negate());
}

void fill_floats(float* out, std::int64_t count) { std::fill_n(out, count, 0.5F); }

}  // namespace raglan::bench
