// Constants that the projection kernels and their host code share. They fix the order of sums or what a
// kernel may read, so they are not tunable.
#pragma once

namespace raglan {

/// Gram-Schmidt removes this many vectors at a time, and adds a dot product in this many lanes.
inline constexpr int projection_block = 32;
inline constexpr int projection_lanes = 32;

}  // namespace raglan
