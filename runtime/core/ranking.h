#pragma once

#include <raglan/rank_table.h>

#include <cstdint>
#include <vector>

namespace raglan {

/// The inside of a `RankTable`.
struct Ranking {
  /// Ranks the entries of `level`, which `lod` has.
  static RankTable of(const Lod& lod, int level);

  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> lengths;
};

}  // namespace raglan
