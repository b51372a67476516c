#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

struct ScanOrder {
  bool exclusive;  ///< Whether a row's sum leaves that row out.
  bool reverse;    ///< Whether the sums start at the end of a sequence.
};

/// Writes the running sums of each sequence of `x`.
void running_sums(const Context& context, Rows x, const LodLevel& sequences, ScanOrder order, Rows out);

/// Writes the variance of each sequence of `x`, or the bits `pad` for a sequence of at most `ddof` rows.
void variances(const Context& context, Rows x, const LodLevel& sequences, std::int64_t ddof,
               std::uint64_t pad, Rows out);

}  // namespace raglan
