// Constants that the attention kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// The variants of the CPU's kernel.
enum class Keys : std::uint8_t {
  all,     ///< All the keys fit in one tile.
  some,    ///< It gets one of several tiles, so it also stores each row's maximum and sum for the merge.
  biased,  ///< As `some`, with a window and a position bias, which cost up to a tenth of the speed.
};

/// On the CPU, attention takes its keys in tiles of this size, counted from the first key that a block of
/// queries sees, and merges the tiles' results in float64. Blocks of queries are counted from the start of
/// their sequence.
inline constexpr int attention_keys = 256;
inline constexpr int attention_queries = 128;

/// On a GPU, a thread block takes this many queries.
inline constexpr int gpu_attention_queries = 32;

/// A GPU's tile has 32 keys and 32 output columns if the output's heads are at most 32 wide, and otherwise 64
/// of each.
enum class HeadSize : std::uint8_t { narrow, wide };
constexpr int gpu_attention_keys(HeadSize size) { return size == HeadSize::narrow ? 32 : 64; }

/// Whether the heads consist of aligned vectors of 16 bytes.
enum class HeadLayout : std::uint8_t { aligned, unaligned };

/// The backward pass takes this many queries at a time, and pads queries and features to a multiple of the
/// granule.
inline constexpr int backward_queries = 32;
inline constexpr int gpu_backward_queries = 256;
inline constexpr int backward_granule = 16;

}  // namespace raglan
