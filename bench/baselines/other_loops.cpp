#include "bench/baselines/other_loops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace raglan::bench::plain {
namespace {

using Size = std::int64_t;
using Words = std::array<std::uint32_t, 4>;

Words philox(std::uint32_t counter, std::uint32_t attempt = 0) {
  Words w{counter, 0, attempt, 0};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t a = std::uint64_t{0xD2511F53} * w[0];
    const std::uint64_t b = std::uint64_t{0xCD9E8D57} * w[2];
    w = {static_cast<std::uint32_t>(b >> 32) ^ w[1] ^ (round * 0x9E3779B9), static_cast<std::uint32_t>(b),
         static_cast<std::uint32_t>(a >> 32) ^ w[3] ^ (round * 0xBB67AE85), static_cast<std::uint32_t>(a)};
  }
  return w;
}

float centred(std::uint32_t word) {
  return static_cast<float>(static_cast<std::int32_t>(word) >> 8) * 0x1p-23F;
}

std::array<float, 4> four_normals(const Words& words) {
  std::array<float, 4> values{};
  for (const int i : {0, 2}) {
    const float radius = std::sqrt(-2 * std::log(static_cast<float>(words[i] >> 1 | 1) * 0x1p-31F));
    const float angle = centred(words[i + 1]) * std::numbers::pi_v<float> / 2;
    values[i] = (words[i + 1] % 2 == 0 ? radius : -radius) * std::cos(angle);
    values[i + 1] = radius * std::sin(angle);
  }
  return values;
}

/// `four_values(counter)` gives values that lie 16 apart.
void draw(float* out, Size count, auto four_values) {
  for (Size group = 0; group < count / 64; ++group) {
    for (Size lane = 0; lane < 16; ++lane) {
      const std::array<float, 4> values = four_values(static_cast<std::uint32_t>(group * 16 + lane));
      for (Size word = 0; word < 4; ++word) out[group * 64 + word * 16 + lane] = values[word];
    }
  }
}

}  // namespace

void add_transposed(const float* x, const float* y, float* out, Size side) {
  for (Size r = 0; r < side; ++r) {
    for (Size c = 0; c < side; ++c) out[r * side + c] = x[r * side + c] + y[c * side + r];
  }
}

void uniform(float* out, Size count) {
  draw(out, count, [](std::uint32_t counter) {
    const Words words = philox(counter);
    return std::array{centred(words[0]), centred(words[1]), centred(words[2]), centred(words[3])};
  });
}

void normal(float* out, Size count) {
  draw(out, count, [](std::uint32_t counter) { return four_normals(philox(counter)); });
}

void truncated_normal(float* out, Size count) {
  draw(out, count, [](std::uint32_t counter) {
    const auto outside = [](float value) { return std::abs(value) > 2; };
    std::array<float, 4> values = four_normals(philox(counter));
    for (std::uint32_t attempt = 1; std::ranges::any_of(values, outside); ++attempt) {
      std::ranges::transform(values, four_normals(philox(counter, attempt)), values.begin(),
                             [&](float old, float fresh) { return outside(old) ? fresh : old; });
    }
    return values;
  });
}

}  // namespace raglan::bench::plain
