// Constants that the viterbi kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

namespace raglan {

/// On the CPU the scores of a row's tags are padded to a multiple of this.
inline constexpr int tag_granule = 16;

/// With at most this many tags, a GPU gives each sequence a thread block, and each tag a thread.
inline constexpr int gpu_max_block_tags = 256;

}  // namespace raglan
