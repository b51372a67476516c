#include "bench/plain_loops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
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

}  // namespace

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
