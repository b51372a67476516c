#pragma once

#include "runtime/dispatch/range_check.h"
#include "runtime/kernels/segment_reduce/segment_reduce.h"

namespace raglan {

/// Reduces the rows of a table that each sequence of ids names.
struct Bags {
  SegmentReduce pool;  ///< Its `x` is the table, and its sequences are those of `ids`.
  Rows ids;
  const std::byte* weights;   ///< One for each id, or null.
  std::int32_t padding = -1;  ///< An id to leave out. Only a GPU takes one.

  /// Without weights, a kernel is still given something to read.
  [[nodiscard]] Buffer weight_buffer() const {
    return {weights != nullptr ? weights : pool.x.data,
            pool.x.element_size(),
            {1, 1},
            {ids.count, weights != nullptr ? 1 : 0}};
  }

  /// Every id is a row of the table, unless `error_flag` is closed.
  void run(const Context& context, const ErrorFlag& error_flag) const;
};

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] void reduce_bags(const Context& context, const Bags& bags, const ErrorFlag& error_flag);

}  // namespace raglan::gpu
