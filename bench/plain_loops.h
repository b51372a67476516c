// What a C++ programmer would write without Raglan, compiled with -O3 -march=native.
#pragma once

#include <cstdint>
#include <span>

namespace raglan::bench::plain {

using Size = std::int64_t;
using Indices = std::span<const std::int64_t>;

// The memory limit: vector loops that do nothing else.
std::uint32_t read(const float* x, Size count);
void copy(const float* x, float* out, Size count);

/// `x` is [outer, middle, inner] and `y` is [middle].
struct Broadcast {
  Size outer, middle, inner;
};
void add(const float* x, const float* y, float* out, Broadcast sizes);
void multiply(const float* x, const float* y, float* out, Broadcast sizes);
void add_transposed(const float* x, const float* y, float* out, Size side);

void fill(const float* x, float* out, Size count);
void clip(const float* x, float* out, Size count);
void clip_by_norm(const float* x, float* out, Size count);
void scale(const float* x, float* out, Size count);
void relu(const float* x, float* out, Size count);
void leaky_relu(const float* x, float* out, Size count);
void abs(const float* x, float* out, Size count);
void exp(const float* x, float* out, Size count);
void log(const float* x, float* out, Size count);
void sqrt(const float* x, float* out, Size count);
void tanh(const float* x, float* out, Size count);
void sigmoid(const float* x, float* out, Size count);

void average(const float* x, Indices offsets, Size width, float* out);
void max(const float* x, Indices offsets, Size width, float* out);
void last(const float* x, Indices offsets, Size width, float* out);
void logsumexp(const float* x, Indices offsets, Size width, float* out);
void softmax(const float* x, Indices offsets, Size width, float* out);

// Along the middle dimension.
void sum_along(const float* x, float* out, Broadcast sizes);
void mean_along(const float* x, float* out, Broadcast sizes);
void max_along(const float* x, float* out, Broadcast sizes);
void arg_max_along(const float* x, Size* out, Broadcast sizes);
void gather_along(const float* x, Indices index, float* out, Broadcast sizes);
void concat_along(const float* x, const float* y, float* out, Broadcast sizes);

void lookup(const float* table, Indices ids, Size width, float* out);
void reorder(const float* x, Indices offsets, Indices order, Size width, float* out);
void to_steps(const float* x, Indices offsets, Indices order, Size width, float* steps);
void from_steps(const float* steps, Indices offsets, Indices order, Size width, float* out);

// The same values as Raglan's, for seed 0. `count` is a multiple of 64.
void uniform(float* out, Size count);
void normal(float* out, Size count);
void truncated_normal(float* out, Size count);

}  // namespace raglan::bench::plain
