// Constants that the norm kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

namespace raglan {

/// A normalization sums each row in float64, in this many lanes.
inline constexpr int norm_lanes = 16;
inline constexpr int gpu_norm_lanes = 64;

}  // namespace raglan
