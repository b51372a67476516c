// Constants that the norm kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

namespace raglan {

/// On the CPU, a normalization sums each row in float64, in this many lanes.
inline constexpr int norm_lanes = 16;

/// On a GPU a lane is a thread, which sums vectors of `gpu_norm_vector_size` elements. A row has enough
/// lanes, a power of two, that each takes at most `gpu_norm_vectors_per_thread` vectors, unless that would
/// exceed `gpu_norm_threads`.
inline constexpr int gpu_norm_vector_size = 4;
inline constexpr int gpu_norm_vectors_per_thread = 4;
inline constexpr int gpu_norm_threads = 256;
/// The lanes' sums are first merged into this many, which is also the fewest lanes that a row has.
inline constexpr int gpu_norm_partial_sums = 8;

/// On the CPU, `layer_norm` and `rms_norm` first sum a `float32` row in `float32`, if the row fills this many
/// lanes. They add the sums of blocks of `quick_norm_block` elements in float64.
inline constexpr int quick_norm_lanes = 32;
inline constexpr int quick_norm_block = 1024;

}  // namespace raglan
