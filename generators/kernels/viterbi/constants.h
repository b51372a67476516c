// Constants that the viterbi kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

namespace raglan {

/// On the CPU the scores of a row's tags are padded to a multiple of this.
inline constexpr int tag_granule = 16;

}  // namespace raglan
