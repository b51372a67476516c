#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/launch/constants.h"
#include "runtime/launch/rows.h"

namespace raglan {

/// (x, begins, ends, divisor, pad, values, indices)
using SegmentCode = Kernel<halide_buffer_t*, halide_buffer_t*, halide_buffer_t*, int, std::uint64_t,
                           halide_buffer_t*, halide_buffer_t*>;
/// (values, indices, first blocks, lengths, sequences, divisor, values, indices)
using FoldKernel = Kernel<halide_buffer_t*, halide_buffer_t*, halide_buffer_t*, halide_buffer_t*,
                          halide_buffer_t*, int, halide_buffer_t*, halide_buffer_t*> (*)(Reduction, DType);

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
