// Constants that the softmax kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

namespace raglan {

/// The number of elements in a window of a softmax, and in a block of packed rows.
inline constexpr int softmax_window = 16;
inline constexpr int softmax_packed_block = 2048;
/// The blocks of a long sequence of packed rows are read this many elements at a time, which keeps the CPU
/// busier.
inline constexpr int softmax_long_window = 4 * softmax_window;

}  // namespace raglan
