#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/launch/forbidden.h"
#include "runtime/launch/rows.h"

namespace raglan {

/// The best path through each sequence of `x`, which has at least one tag.
struct Viterbi {
  Rows x;
  const LodLevel& sequences;
  Rows transition;
  std::optional<Rows> labels;  ///< Each is a tag, unless `gate` is closed.
  Gate gate;
  std::uint64_t* path;

  void run(const Context& context) const;
};

}  // namespace raglan
