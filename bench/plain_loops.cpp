#include "bench/plain_loops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <vector>

namespace raglan::bench::plain {
namespace {

void combine(const float* x, const float* y, float* out, Broadcast sizes, auto op) {
  for (Size i = 0; i < sizes.outer; ++i) {
    if (sizes.inner == 1) {
      for (Size j = 0; j < sizes.middle; ++j) *out++ = op(*x++, y[j]);
      continue;
    }
    for (Size j = 0; j < sizes.middle; ++j) {
      for (Size k = 0; k < sizes.inner; ++k) *out++ = op(*x++, y[j]);
    }
  }
}

void map(const float* x, float* out, Size count, auto function) {
  std::transform(x, x + count, out, function);
}

/// Calls `body(rows, length, result)` for each sequence that has rows, and gives zeros for the others.
void pool(const float* x, Indices offsets, Size width, float* out, auto body) {
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s, out += width) {
    const Size length = offsets[s + 1] - offsets[s];
    if (length == 0) {
      std::fill_n(out, width, 0.0F);
    } else {
      body(x + offsets[s] * width, length, out);
    }
  }
}

void fold_rows(const float* rows, Size length, Size width, float* result, auto op) {
  for (Size c = 0; c < width; ++c) result[c] = rows[c];
  for (Size r = 1; r < length; ++r) {
    for (Size c = 0; c < width; ++c) result[c] = op(result[c], rows[r * width + c]);
  }
}

void fold_along(const float* x, float* out, Broadcast sizes, auto op) {
  const auto [outer, middle, inner] = sizes;
  for (Size i = 0; i < outer; ++i, x += middle * inner, out += inner) {
    if (inner == 1) {
      *out = std::reduce(x + 1, x + middle, *x, op);
    } else {
      fold_rows(x, middle, inner, out, op);
    }
  }
}

constexpr auto larger = [](float a, float b) { return std::max(a, b); };

/// Calls `move(row of the batch, row in time-major order)`.
void walk_steps(Indices offsets, Indices order, auto move) {
  for (Size t = 0, next = 0; next < offsets.back(); ++t) {
    for (const Size s : order) {
      if (offsets[s] + t >= offsets[s + 1]) break;
      move(offsets[s] + t, next++);
    }
  }
}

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

std::uint32_t read(const float* x, Size count) {
  constexpr int lanes = 32;
  std::array<std::uint32_t, lanes> seen{};
  for (Size i = 0; i + lanes <= count; i += lanes) {
    for (int lane = 0; lane < lanes; ++lane) seen[lane] |= std::bit_cast<std::uint32_t>(x[i + lane]);
  }
  return std::ranges::max(seen);
}

// Negating keeps the compiler from calling memcpy, which is timed as well.
void copy(const float* x, float* out, Size count) { map(x, out, count, std::negate()); }

void add(const float* x, const float* y, float* out, Broadcast sizes) {
  combine(x, y, out, sizes, std::plus());
}

void multiply(const float* x, const float* y, float* out, Broadcast sizes) {
  combine(x, y, out, sizes, std::multiplies());
}

void add_transposed(const float* x, const float* y, float* out, Size side) {
  for (Size r = 0; r < side; ++r) {
    for (Size c = 0; c < side; ++c) out[r * side + c] = x[r * side + c] + y[c * side + r];
  }
}

void fill(const float* /*x*/, float* out, Size count) { std::fill_n(out, count, 0.5F); }
void clip(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return std::clamp(v, 0.25F, 0.75F); });
}
void scale(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return v * 2 + 1; });
}
void relu(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return std::max(v, 0.0F); });
}
void leaky_relu(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return v > 0 ? v : v * 0.01F; });
}
void abs(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return std::abs(v); });
}
void exp(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return std::exp(v); });
}
void log(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return std::log(v); });
}
void sqrt(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return std::sqrt(v); });
}
void tanh(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return std::tanh(v); });
}
void sigmoid(const float* x, float* out, Size count) {
  map(x, out, count, [](float v) { return 1 / (1 + std::exp(-v)); });
}

void clip_by_norm(const float* x, float* out, Size count) {
  float squares = 0;
  for (Size i = 0; i < count; ++i) squares += x[i] * x[i];
  const float factor = std::min(1.0F, 1 / std::sqrt(squares));
  map(x, out, count, [factor](float v) { return v * factor; });
}

void average(const float* x, Indices offsets, Size width, float* out) {
  pool(x, offsets, width, out, [width](const float* rows, Size length, float* result) {
    fold_rows(rows, length, width, result, std::plus());
    for (Size c = 0; c < width; ++c) result[c] /= static_cast<float>(length);
  });
}

void max(const float* x, Indices offsets, Size width, float* out) {
  pool(x, offsets, width, out, [width](const float* rows, Size length, float* result) {
    fold_rows(rows, length, width, result, larger);
  });
}

void last(const float* x, Indices offsets, Size width, float* out) {
  pool(x, offsets, width, out, [width](const float* rows, Size length, float* result) {
    std::copy_n(rows + (length - 1) * width, width, result);
  });
}

void logsumexp(const float* x, Indices offsets, Size width, float* out) {
  std::vector<float> sum(width);
  pool(x, offsets, width, out, [&](const float* rows, Size length, float* top) {
    fold_rows(rows, length, width, top, larger);
    std::ranges::fill(sum, 0);
    for (Size r = 0; r < length; ++r) {
      for (Size c = 0; c < width; ++c) sum[c] += std::exp(rows[r * width + c] - top[c]);
    }
    for (Size c = 0; c < width; ++c) top[c] += std::log(sum[c]);
  });
}

void softmax(const float* x, Indices offsets, Size width, float* out) {
  std::vector<float> top(width);
  std::vector<float> sum(width);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    const Size length = offsets[s + 1] - offsets[s];
    if (length == 0) continue;
    const float* rows = x + offsets[s] * width;
    float* terms = out + offsets[s] * width;
    fold_rows(rows, length, width, top.data(), larger);
    combine(rows, top.data(), terms, {length, width, 1}, [](float v, float m) { return std::exp(v - m); });
    fold_rows(terms, length, width, sum.data(), std::plus());
    combine(terms, sum.data(), terms, {length, width, 1}, std::divides());
  }
}

void sum_along(const float* x, float* out, Broadcast sizes) { fold_along(x, out, sizes, std::plus()); }
void max_along(const float* x, float* out, Broadcast sizes) { fold_along(x, out, sizes, larger); }

void mean_along(const float* x, float* out, Broadcast sizes) {
  sum_along(x, out, sizes);
  map(out, out, sizes.outer * sizes.inner, [&](float sum) { return sum / static_cast<float>(sizes.middle); });
}

void arg_max_along(const float* x, Size* out, Broadcast sizes) {
  const auto [outer, middle, inner] = sizes;
  for (Size i = 0; i < outer; ++i, x += middle * inner) {
    for (Size k = 0; k < inner; ++k) {
      Size best = 0;
      for (Size j = 1; j < middle; ++j) best = x[j * inner + k] > x[best * inner + k] ? j : best;
      *out++ = best;
    }
  }
}

void gather_along(const float* x, Indices index, float* out, Broadcast sizes) {
  for (Size i = 0; i < sizes.outer; ++i, x += sizes.middle * sizes.inner) {
    for (const Size j : index) {
      for (Size k = 0; k < sizes.inner; ++k) *out++ = x[j * sizes.inner + k];
    }
  }
}

void concat_along(const float* x, const float* y, float* out, Broadcast sizes) {
  const Size each = sizes.middle * sizes.inner;
  for (Size i = 0; i < sizes.outer; ++i) {
    out = std::copy_n(y + i * each, each, std::copy_n(x + i * each, each, out));
  }
}

void lookup(const float* table, Indices ids, Size width, float* out) {
  for (const Size id : ids) out = std::copy_n(table + id * width, width, out);
}

void reorder(const float* x, Indices offsets, Indices order, Size width, float* out) {
  for (const Size s : order) out = std::copy(x + offsets[s] * width, x + offsets[s + 1] * width, out);
}

void to_steps(const float* x, Indices offsets, Indices order, Size width, float* steps) {
  walk_steps(offsets, order,
             [=](Size row, Size place) { std::copy_n(x + row * width, width, steps + place * width); });
}

void from_steps(const float* steps, Indices offsets, Indices order, Size width, float* out) {
  walk_steps(offsets, order,
             [=](Size row, Size place) { std::copy_n(steps + place * width, width, out + row * width); });
}

}  // namespace raglan::bench::plain
