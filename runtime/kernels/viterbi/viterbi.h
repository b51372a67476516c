#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/range_check.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// The best path through each sequence of `x`, which has at least one tag.
struct Viterbi {
  Rows x;
  const LodLevel& sequences;
  Rows transition;
  std::optional<Rows> labels;  ///< Each is a tag, unless `error_flag` is closed.
  ErrorFlag error_flag;
  std::uint64_t* path;

  void run(const Context& context) const;
};

}  // namespace raglan
