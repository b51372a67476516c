// Constants that the GEMM kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// What a GEMM does with its sums. With `plain`, the output is whole panels, and the only activation is
/// `relu`.
enum class Epilogue : std::uint8_t { plain, any };

/// A GEMM's weights are packed in panels of this many columns, and a few panels at a time form a strip.
inline constexpr int panel_lanes = 16;
inline constexpr int strip_columns = 4 * panel_lanes;

/// A GEMM splits K into blocks of up to this size. Each block is summed sequentially from 0, and the blocks
/// are then added in order. A block of a convolution holds up to `block_taps` whole taps, or a part of one
/// tap.
inline constexpr int gemm_k_block = 512;
inline constexpr int block_taps = 16;

/// On a GPU, K is split into tiles of this size. That keeps a thread block within the 32 kB of shared memory
/// that OpenCL guarantees.
inline constexpr int gpu_tile_k = 16;

}  // namespace raglan
