#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/launch/constants.h"
#include "runtime/launch/rows.h"

namespace raglan {

/// Reduces each sequence of `x` to one row of `out`.
struct SegmentReduce {
  Reduction reduction;
  Rows x;
  const LodLevel& sequences;
  Rows out;
  std::int32_t* out_index = nullptr;  ///< Shaped like `out`, for `max_with_index`.
  Divisor divisor = Divisor::one;
  std::uint64_t pad = 0;  ///< The result for an empty sequence, as stored.

  void run(const Context& context) const;
};

}  // namespace raglan
