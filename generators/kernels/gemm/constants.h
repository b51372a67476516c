// Constants that the gemm kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// What a product does with its sums. A `plain` one has whole panels, and no activation but `relu`.
enum class Epilogue : std::uint8_t { plain, any };

/// A product's weights are read in panels of this many columns, and worked on in strips of a few panels.
inline constexpr int panel_lanes = 16;
inline constexpr int strip_columns = 4 * panel_lanes;

/// A product adds blocks of up to this many terms, each in one chain that starts at 0, and then adds the
/// blocks in order. A block of a convolution has whole taps, up to `block_taps` of them, or a part of one.
inline constexpr int gemm_k_block = 512;
inline constexpr int block_taps = 16;

/// On a GPU the blocks of a product have this many terms, which keeps a block within the 32 kB that OpenCL
/// promises to share.
inline constexpr int gpu_tile_k = 16;

}  // namespace raglan
