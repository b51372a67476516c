// Constants that the segment_reduce kernels and their host code share. They fix the order of sums or what a
// kernel may read, so they are not tunable.
#pragma once

#include <raglan/dtype.h>

#include <cstdint>

namespace raglan {

enum class Reduction : std::uint8_t { sum, max, min, max_with_index, log_sum_exp };

/// Whether the reduction rounds as it goes. If so, the partial results of blocks are stored in a wider type.
constexpr bool accumulates(Reduction reduction, DType dtype) {
  return is_float(dtype) && (reduction == Reduction::sum || reduction == Reduction::log_sum_exp);
}

/// What a sum is divided by.
enum class Divisor : std::uint8_t { one, length, root_of_length };

/// A sequence is reduced in blocks of this many rows, counted from its start. The blocks' sums are then added
/// in float64, in order.
inline constexpr int block_rows = 256;

/// Rows within both of these limits are narrow, and are added four at a time. Wider rows are added one at a
/// time.
inline constexpr int narrow_columns = 32;
inline constexpr int narrow_bytes = 128;

/// Both narrow and wide rows are read up to the next multiple of this many elements.
inline constexpr int column_granule = 16;

/// Wider rows are reduced in panels of up to this many columns, whose totals fit in L1.
inline constexpr int panel_columns = 1024;

/// Rows of one element are read this many at a time.
inline constexpr int window_rows = 8;

/// What a GPU's thread groups read or write: the rows of a tensor, or the partial results of blocks.
enum class GroupInput : std::uint8_t { rows, blocks };

/// On a GPU, a sequence of up to `rows_per_thread` rows is reduced by one thread for each column. Each block
/// of a longer sequence goes to a group of `group_lanes` threads, which take interleaved rows.
inline constexpr int group_lanes = 8;
inline constexpr int rows_per_thread = block_rows / group_lanes;

}  // namespace raglan
