// The size of a block, which the CPU's segment_reduce, bags and softmax kernels share with their host code.
// It fixes the order of sums, so it is not tunable.
#pragma once

namespace raglan {

/// A sequence is reduced in blocks of this many rows, counted from its start. The blocks' sums are then added
/// in float64, in order.
inline constexpr int block_rows = 256;

}  // namespace raglan
