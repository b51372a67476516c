// Plain loops for the comparisons that are not an operator's declared workload.
#pragma once

#include <cstdint>

namespace raglan::bench::plain {

/// Adds the square matrix `x` to the transpose of `y`.
void add_transposed(const float* x, const float* y, float* out, std::int64_t side);

// These give the same values as Raglan does for seed 0. `count` must be a multiple of 64.
void uniform(float* out, std::int64_t count);
void normal(float* out, std::int64_t count);
void truncated_normal(float* out, std::int64_t count);

}  // namespace raglan::bench::plain
