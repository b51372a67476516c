#pragma once

#include "generators/kernels/row_moves/constants.h"
#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Makes each row of `out`, which `sequences` cuts, from its place in its sequence. `numbered` reads no `x`.
/// `windows` takes a column, and puts `filler` past the end of a sequence.
void map_sequences(const Context& context, SequenceMap map, Rows x, const LodLevel& sequences, Rows out,
                   std::uint64_t filler = 0);

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] void map_sequences(const Context& context, SequenceMap map, Rows x, const LodLevel& sequences,
                                 Rows out, std::uint64_t filler);

}  // namespace raglan::gpu
