// Constants that the random kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// The standard distributions. `uniform` is on [-1, 1), and `unit` is uniform on (0, 1].
enum class Distribution : std::uint8_t { uniform, normal, unit, exponential };

/// Random values are made this many at a time. This number decides which random bits each index gets.
inline constexpr int draw_group = 64;

}  // namespace raglan
