// Constants that the softmax kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// The width of a row, if a window is packed with several whole rows.
enum class NarrowRowWidth : std::uint8_t { none = 0, one = 1, two = 2, four = 4, eight = 8 };

/// What a softmax writes.
enum class SoftmaxMode : std::uint8_t { softmax, log_softmax };

/// The number of elements in a window of a softmax, and in a block of packed rows.
inline constexpr int softmax_window = 16;
inline constexpr int softmax_packed_block = 2048;
/// The blocks of a long sequence of packed rows are read this many elements at a time, which keeps the CPU
/// busier.
inline constexpr int softmax_long_window = 4 * softmax_window;

}  // namespace raglan
