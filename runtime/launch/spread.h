#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/launch/constants.h"
#include "runtime/launch/rows.h"

namespace raglan {

/// Makes each row of `out`, which `sequences` cuts, from its place in its sequence. `numbered` reads no `x`.
/// `windows` takes a column, and puts `filler` past the end of a sequence.
void spread_rows(const Context& context, Spread spread, Rows x, const LodLevel& sequences, Rows out,
                 std::uint64_t filler = 0);

}  // namespace raglan
