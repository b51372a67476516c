#pragma once

#include "generators/kernels/softmax/variants.h"
#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Computes the softmax over the rows of each sequence, separately for each column.
void softmax_rows(const Context& context, SoftmaxMode mode, Rows x, const LodLevel& sequences, Rows out);

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void softmax_rows(const Context& context, SoftmaxMode mode, Rows x, const LodLevel& sequences,
                                Rows out);
/// Computes the softmax along each row.
[[gnu::weak]] void softmax_last_axis(const Context& context, SoftmaxMode mode, Rows x, Rows out);

}  // namespace raglan::gpu
