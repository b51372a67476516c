#pragma once

#include "generators/kernels/segment_reduce/constants.h"
#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

namespace kernels {
struct FoldBlocksArgs;
struct ReduceWideArgs;
}  // namespace kernels

using SegmentCode = Kernel<kernels::ReduceWideArgs>;
using FoldKernel = Kernel<kernels::FoldBlocksArgs> (*)(Reduction, DType);

struct ReduceKernels {
  using Choice = SegmentCode (*)(Reduction, DType from, DType to);
  Choice wide, narrow, column;
  FoldKernel fold;
};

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
  /// For a reduction whose CPU kernels are not those of pooling.
  void run(const Context& context, const ReduceKernels& kernels) const;
};

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] void reduce_segments(const Context& context, const SegmentReduce& job);

}  // namespace raglan::gpu
