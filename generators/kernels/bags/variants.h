// The enum that says whether a variant of the bags kernels takes weights.
#pragma once

#include <cstdint>

namespace raglan {

enum class BagWeights : std::uint8_t { none, given };

}  // namespace raglan
