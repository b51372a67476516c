// Constants that the GPU's segment_reduce, bags and softmax kernels share with their host code. They fix the
// order of sums, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// What a GPU's thread groups read or write: the rows of a tensor, or the partial results of blocks.
enum class GroupInput : std::uint8_t { rows, blocks };

/// On a GPU, a sequence of up to `rows_per_thread` rows is reduced by one thread for each column. Each block
/// of a longer sequence goes to a group of `group_lanes` threads, which take interleaved rows.
inline constexpr int group_lanes = 8;
inline constexpr int rows_per_thread = 32;
inline constexpr int gpu_block_rows = group_lanes * rows_per_thread;

}  // namespace raglan
