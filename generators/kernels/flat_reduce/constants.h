// Constants that the flat_reduce kernels and their host code share. They fix the order of sums or what a
// kernel may read, so they are not tunable.
#pragma once

namespace raglan {

/// A sum over a whole tensor is taken in blocks of this many elements, and each block in this many lanes.
inline constexpr int flat_block_elements = 8192;
inline constexpr int flat_lanes = 16;

/// If the squares of float64 overflow, or sum to less than `tiny_squares`, they are summed again with the
/// elements divided or multiplied by `squares_scale`. A factor under `tiny_factor` is applied by multiplying
/// twice by its square root.
inline constexpr double squares_scale = 0x1p600;
inline constexpr double tiny_squares = 0x1p-900;
inline constexpr double tiny_factor = 0x1p-100;

/// On a GPU a flat block is reduced in this many lanes.
inline constexpr int gpu_flat_lanes = 256;

}  // namespace raglan
