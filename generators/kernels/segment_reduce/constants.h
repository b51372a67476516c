// Constants that the CPU's segment_reduce kernels and their host code share. They fix the order of sums or
// what a kernel may read, so they are not tunable.
#pragma once

namespace raglan {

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

}  // namespace raglan
