// Constants that the copy kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// Whether a copy reads its input along the rows, or down the columns.
enum class CopyOrder : std::uint8_t { along_rows, transposing };

/// A transposing copy takes at least this many rows and columns.
inline constexpr int transposed_block = 4;
inline constexpr int gpu_transposed_block = 32;

}  // namespace raglan
