#pragma once

#include "generators/kernels/segment_reduce/variants.h"
#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

namespace kernels {
struct FoldBlocksArgs;
struct ReduceWideArgs;
}  // namespace kernels

using Bounds = std::span<const std::int32_t>;
using SegmentCode = Kernel<kernels::ReduceWideArgs>;
using FoldKernel = Kernel<kernels::FoldBlocksArgs> (*)(Reduction, DType);

struct ReduceKernels {
  using Choice = SegmentCode (*)(Reduction, DType from, DType to);
  Choice wide, narrow, column;
  FoldKernel fold;

  /// The kernels of sums and extremes.
  static ReduceKernels for_pooling(DType dtype);
};

/// Reduces each sequence of `x` to one row of `out`.
struct SegmentReduce {
  Reduction reduction;
  Rows x;
  const LodLevel& sequences;
  Rows out;
  std::int32_t* out_index = nullptr;  ///< Shaped like `out`, for `max_with_index`.
  Divisor divisor = Divisor::one;
  std::uint64_t pad = 0;  ///< The bits of the result for an empty sequence.

  void run(const Context& context) const;
  /// Runs a reduction that has its own CPU kernels, rather than the pooling kernels.
  void run(const Context& context, const ReduceKernels& kernels) const;
  /// Reduces the rows `order[0]`, `order[1]` and so on of `x`, which `sequences` then divides. The result is
  /// bitwise identical to that of `run` on a copy of these rows, which only a GPU makes. `order` is on the
  /// context's device.
  void run_on_gathered(const Context& context, Bounds order) const;
};

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void reduce_segments(const Context& context, const SegmentReduce& job);

}  // namespace raglan::gpu
