// Constants that the ctc kernels and their host code share. They fix what a kernel may read, so they are not
// tunable.
#pragma once

#include <cstdint>
#include <limits>

namespace raglan::ctc {

/// The pairs of states of each sequence are padded to a multiple of this, which is called a granule.
inline constexpr int granule = 8;

/// A label that equals the blank is replaced by this value, so that one range check finds every bad label.
inline constexpr std::int64_t blank_marker = std::numeric_limits<std::int64_t>::min();

}  // namespace raglan::ctc
