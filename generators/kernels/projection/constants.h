// Constants that the projection kernels and their host code share. They fix the order of sums or what a
// kernel may read, so they are not tunable.
#pragma once

namespace raglan {

/// Gram-Schmidt projects out this many basis vectors at a time, and sums a dot product in this many lanes.
inline constexpr int projection_block = 32;
inline constexpr int projection_lanes = 32;

}  // namespace raglan
