#pragma once

#include "generators/kernels/row_moves/variants.h"
#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Computes each row of `out` from the row's position in its sequence. `sequences` divides the rows of `out`.
/// `SequenceMap::numbered` does not read `x`. For `SequenceMap::windows`, `x` is a column, and positions past
/// the end of a sequence get `filler`.
void map_sequences(const Context& context, SequenceMap map, Rows x, const LodLevel& sequences, Rows out,
                   std::uint64_t filler = 0);

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void map_sequences(const Context& context, SequenceMap map, Rows x, const LodLevel& sequences,
                                 Rows out, std::uint64_t filler);

}  // namespace raglan::gpu
