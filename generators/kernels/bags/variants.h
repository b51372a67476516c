// The enum that selects a variant of the bags kernels.
#pragma once

#include <cstdint>

namespace raglan {

enum class BagWeights : std::uint8_t { none, given };

}  // namespace raglan
