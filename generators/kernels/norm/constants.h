// Constants that the norm kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

namespace raglan {

/// A normalization sums each row in float64, in this many lanes.
inline constexpr int norm_lanes = 16;
inline constexpr int gpu_norm_lanes = 64;

/// On the CPU, `layer_norm` and `rms_norm` first sum a `float32` row in `float32`, if the row fills this many
/// lanes. They add the sums of blocks of `quick_norm_block` elements in float64.
inline constexpr int quick_norm_lanes = 32;
inline constexpr int quick_norm_block = 1024;

}  // namespace raglan
