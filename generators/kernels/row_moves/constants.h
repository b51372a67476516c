// Constants that the row_moves kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

namespace raglan {

/// A sequence map writes rows of one element in windows of this many rows.
inline constexpr int sequence_map_window = 16;

}  // namespace raglan
