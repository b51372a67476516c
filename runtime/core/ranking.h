#pragma once

#include <raglan/rank_table.h>

#include <cstdint>
#include <vector>

#include "runtime/core/device_plans.h"

namespace raglan {

struct LodLevel;

/// Fills `order` with the level's entry indices, sorted stably. `spare` is scratch of the same size.
void sort_longest_first(const LodLevel& level, std::span<std::int64_t> order, std::span<std::int64_t> spare);

/// The implementation of `RankTable`.
struct Ranking {
  /// Ranks the entries of `level`, which must exist in `lod`.
  static RankTable of(const Lod& lod, int level);
  /// `table` must not be empty.
  static const DevicePlans& device_plans_of(const RankTable& table) { return table.ranking_->device_plans; }

  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> lengths;
  DevicePlans device_plans;
};

}  // namespace raglan
