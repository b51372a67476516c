#pragma once

#include "runtime/dispatch/range_check.h"
#include "runtime/kernels/segment_reduce/segment_reduce.h"

namespace raglan {

/// An embedding bag: for each sequence of ids, this reduces the table rows that the ids select.
struct Bags {
  SegmentReduce pool;  ///< `pool.x` is the table, and `pool.sequences` divides `ids`.
  Rows ids;
  const std::byte* weights;   ///< One for each id, or null.
  std::int32_t padding = -1;  ///< An id to skip. Only the GPU kernel supports it.

  /// The kernel reads this buffer even without weights, so it then points at the table.
  [[nodiscard]] Buffer weight_buffer() const {
    return {weights != nullptr ? weights : pool.x.data,
            pool.x.element_size(),
            {1, 1},
            {ids.count, weights != nullptr ? 1 : 0}};
  }

  /// Every id must be a valid row of the table, unless `error_flag` is set.
  void run(const Context& context, const ErrorFlag& error_flag) const;
};

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void reduce_bags(const Context& context, const Bags& bags, const ErrorFlag& error_flag);

}  // namespace raglan::gpu
