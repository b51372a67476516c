#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Sorts each sequence of a column, and writes its first rows. The sort is stable, and NaN is the largest
/// value.
struct SegmentSort {
  Rows x;
  const LodLevel& sequences;
  bool descending;
  /// The sequences of the results. Each sequence has as many rows as it has in `x`, or `kept.longest` if that
  /// is fewer.
  const LodLevel& kept;
  Rows values;
  Rows positions;  ///< For each value, where it was in its sequence, as `int64`.

  void run(const Context& context) const;
};

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

/// Sorts the keys of each sequence into `sorted`, and writes where each came from to `order`. Only the first
/// `limit` rows of a sequence are valid.
[[gnu::weak]] void sort_keys(const Context& context, Rows keys, const LodLevel& sequences, std::int64_t limit,
                             Rows sorted, std::span<std::int32_t> order);

}  // namespace raglan::gpu
