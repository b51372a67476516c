#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/range_check.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Finds the highest-scoring path of tags through each sequence of `x`. There must be at least one tag.
struct Viterbi {
  Rows x;
  const LodLevel& sequences;
  Rows transition;
  std::optional<Rows> labels;  ///< Each label must be a valid tag, unless `error_flag` is set.
  ErrorFlag error_flag;
  std::uint64_t* path;

  void run(const Context& context) const;
};

}  // namespace raglan
