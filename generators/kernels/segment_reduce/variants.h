// Enums that select a variant of the segment_reduce kernels.
#pragma once

#include <raglan/dtype.h>

#include <cstdint>

namespace raglan {

enum class Reduction : std::uint8_t { sum, max, min, max_with_index, log_sum_exp };

/// Whether the reduction accumulates rounding errors. If so, blocks store their results in a wider type.
constexpr bool accumulates(Reduction reduction, DType dtype) {
  return is_float(dtype) && (reduction == Reduction::sum || reduction == Reduction::log_sum_exp);
}

/// What a sum is divided by.
enum class Divisor : std::uint8_t { one, length, root_of_length };

}  // namespace raglan
