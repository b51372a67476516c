// Enums that select a variant of the softmax kernels.
#pragma once

#include <cstdint>

namespace raglan {

/// The width of a row, if a window is packed with several whole rows. Otherwise it is `none`.
enum class NarrowRowWidth : std::uint8_t { none = 0, one = 1, two = 2, four = 4, eight = 8 };

/// What a softmax writes.
enum class SoftmaxMode : std::uint8_t { softmax, log_softmax };

}  // namespace raglan
