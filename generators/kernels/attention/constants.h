// Constants that the attention kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// Whether attention is given all the keys of its queries, or one tile of them.
enum class Keys : std::uint8_t { all, some };

/// Attention takes its keys in tiles of this size, counted from the start of their sequence, and merges the
/// tiles' results in float64. Queries are divided in the same way.
inline constexpr int attention_keys = 256;
inline constexpr int attention_queries = 128;
inline constexpr int gpu_attention_keys = 64;
inline constexpr int gpu_attention_queries = 16;

}  // namespace raglan
