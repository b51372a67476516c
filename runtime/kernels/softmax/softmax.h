#pragma once

#include "generators/kernels/softmax/constants.h"
#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// The softmax down each column of each sequence.
void softmax_rows(const Context& context, SoftmaxMode mode, Rows x, const LodLevel& sequences, Rows out);

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] void softmax_rows(const Context& context, SoftmaxMode mode, Rows x, const LodLevel& sequences,
                                Rows out);

}  // namespace raglan::gpu
