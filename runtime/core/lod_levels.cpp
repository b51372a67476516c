#include "runtime/core/lod_levels.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace raglan {

LodLevel::LodLevel(std::vector<std::int64_t> valid_offsets) : offsets(std::move(valid_offsets)) {
  std::int64_t most = 0;  // A local, because the compiler must assume that `longest` may alias `offsets`.
  for (std::int64_t entry = 0; entry < entries(); ++entry) most = std::max(most, length(entry));
  longest = most;
  if (offsets.back() <= max_extent) offsets32.assign(offsets.begin(), offsets.end());
}

void LodLevels::add(std::vector<std::int64_t> valid_offsets) {
  push_back(std::make_shared<const LodLevel>(std::move(valid_offsets)));
}

Lod LodLevels::to_lod() && {
  Lod lod;
  if (!empty()) lod.levels_ = std::make_shared<const LodLevels>(std::move(*this));
  return lod;
}

Lod outer_levels(const Lod& lod, int count) {
  const auto levels = LodLevels::of(lod);
  return count == lod.depth() ? lod : LodLevels(levels.begin(), levels.begin() + count).to_lod();
}

Lod with_last_level(const Lod& lod, std::vector<std::int64_t> valid_offsets) {
  LodLevels levels(LodLevels::of(lod).begin(), LodLevels::of(lod).end() - 1);
  levels.add(std::move(valid_offsets));
  return std::move(levels).to_lod();
}

Lod select_entries(const Lod& lod, int level, std::span<const std::int64_t> entries) {
  const LodLevel& top = level_of(lod, level);
  std::vector<std::int64_t> offsets(entries.size() + 1);
  std::transform_inclusive_scan(entries.begin(), entries.end(), offsets.begin() + 1, std::plus(),
                                [&](std::int64_t entry) { return top.length(entry); });
  LodLevels levels;
  levels.add(std::move(offsets));
  if (level + 1 == lod.depth()) return std::move(levels).to_lod();

  LodBuilder inner(lod.depth() - level - 1);
  for (const std::int64_t entry : entries) {
    inner.append(lod, level + 1, top.offsets[entry], top.offsets[entry + 1]);
  }
  return std::move(inner).finish(std::move(levels).to_lod());
}

void LodBuilder::append(const Lod& lod, int level, std::int64_t begin, std::int64_t end) {
  for (std::vector<std::int64_t>& built : offsets_) {
    const std::vector<std::int64_t>& source = level_of(lod, level++).offsets;
    const std::int64_t shift = built.back() - source[begin];
    for (std::int64_t entry = begin; entry < end; ++entry) built.push_back(source[entry + 1] + shift);
    begin = source[begin];
    end = source[end];
  }
}

Lod LodBuilder::finish(const Lod& outer) && {
  LodLevels levels(LodLevels::of(outer).begin(), LodLevels::of(outer).end());
  for (std::vector<std::int64_t>& built : offsets_) levels.add(std::move(built));
  return std::move(levels).to_lod();
}

}  // namespace raglan
