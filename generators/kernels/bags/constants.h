// Constants that the bags kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

enum class BagWeights : std::uint8_t { none, given };

}  // namespace raglan
