#pragma once

#include <span>

#include "runtime/launch/constants.h"
#include "runtime/launch/parallel.h"
#include "runtime/launch/rows.h"

namespace raglan {

/// Reduces each sequence of `x` to one row of `out`.
struct SegmentReduce {
  Reduction reduction;
  Rows x;
  std::span<const std::int32_t> offsets;
  std::int64_t longest;  ///< No sequence is longer.
  Rows out;
  std::int32_t* out_index = nullptr;  ///< Shaped like `out`, for `max_with_index`.
  Divisor divisor = Divisor::one;
  std::uint64_t pad = 0;  ///< The result for an empty sequence, as stored.

  /// The scratch that `run` needs for any sequences within these bounds.
  static std::int64_t scratch_bytes(std::int64_t rows, std::int64_t width, std::int64_t longest);

  void run(Threads threads, std::byte* scratch) const;
};

}  // namespace raglan
