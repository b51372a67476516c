#pragma once

#include <raglan/rank_table.h>

#include <cstdint>
#include <vector>

#include "runtime/core/device_plans.h"

namespace raglan {

struct LodLevel;

/// Puts the level's entries in `order`, stably. `spare` is as long.
void sort_longest_first(const LodLevel& level, std::span<std::int64_t> order, std::span<std::int64_t> spare);

/// The inside of a `RankTable`.
struct Ranking {
  /// Ranks the entries of `level`, which `lod` has.
  static RankTable of(const Lod& lod, int level);
  /// The table has entries.
  static const DevicePlans& device_plans_of(const RankTable& table) { return table.ranking_->device_plans; }

  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> lengths;
  DevicePlans device_plans;
};

}  // namespace raglan
