// Constants that the flat_reduce kernels and their host code share. They fix the order of sums or what a
// kernel may read, so they are not tunable.
#pragma once

namespace raglan {

/// A sum over a whole tensor adds blocks of this many elements, each in this many lanes.
inline constexpr int flat_block_elements = 8192;
inline constexpr int flat_lanes = 16;

/// Squares of float64 that overflow, or sum to less than `tiny_squares`, are taken again at this scale or its
/// inverse. A factor under `tiny_factor` is applied as two square roots.
inline constexpr double squares_scale = 0x1p600;
inline constexpr double tiny_squares = 0x1p-900;
inline constexpr double tiny_factor = 0x1p-100;

/// On a GPU a flat block is reduced in this many lanes.
inline constexpr int gpu_flat_lanes = 256;

}  // namespace raglan
