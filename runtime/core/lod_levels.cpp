#include "runtime/core/lod_levels.h"

#include <algorithm>
#include <utility>

namespace raglan {

LodLevel::LodLevel(std::vector<std::int64_t> valid_offsets)
    : offsets(std::move(valid_offsets)), offsets32(offsets.back() <= max_extent ? offsets.size() : 0) {
  std::int64_t most = 0;  // A local, because the compiler must assume that `longest` may alias `offsets`.
  for (std::int64_t entry = 0; entry < entries(); ++entry) {
    most = std::max(most, length(entry));
    if (!offsets32.empty()) offsets32[entry + 1] = static_cast<std::int32_t>(offsets[entry + 1]);
  }
  longest = most;
}

void LodLevels::add(std::vector<std::int64_t> valid_offsets) {
  push_back(std::make_shared<const LodLevel>(std::move(valid_offsets)));
}

Lod LodLevels::to_lod() && {
  Lod lod;
  if (!empty()) lod.levels_ = std::make_shared<const LodLevels>(std::move(*this));
  return lod;
}

Lod lod_of(std::vector<std::int64_t> valid_offsets) {
  return LodLevels{std::make_shared<const LodLevel>(std::move(valid_offsets))}.to_lod();
}

Lod outer_levels(const Lod& lod, int count) {
  const auto levels = LodLevels::of(lod);
  return count == lod.depth() ? lod : LodLevels(levels.begin(), levels.begin() + count).to_lod();
}

Lod with_last_level(const Lod& lod, std::shared_ptr<const LodLevel> level) {
  LodLevels levels(LodLevels::of(lod).begin(), LodLevels::of(lod).end());
  levels.back() = std::move(level);
  return std::move(levels).to_lod();
}

Lod select_entries(const Lod& lod, int level, std::span<const std::int64_t> entries) {
  return select_entries(lod, level, std::ssize(entries), [entries](std::int64_t i) { return entries[i]; });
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
