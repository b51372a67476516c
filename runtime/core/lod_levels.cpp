#include "runtime/core/lod_levels.h"

#include <algorithm>
#include <utility>

namespace raglan {

LodLevel::LodLevel(std::vector<std::int64_t> valid_offsets) : offsets(std::move(valid_offsets)) {
  for (std::int64_t entry = 0; entry < entries(); ++entry) longest = std::max(longest, length(entry));
  if (offsets.back() <= max_extent) offsets32.assign(offsets.begin(), offsets.end());
}

const LodLevels& LodLevels::of(const Lod& lod) {
  static const LodLevels none;
  return lod.levels_ ? *lod.levels_ : none;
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
  const LodLevels& levels = LodLevels::of(lod);
  return count == lod.depth() ? lod : LodLevels(levels.begin(), levels.begin() + count).to_lod();
}

std::int64_t first_row(const Lod& lod, int level, std::int64_t entry) {
  for (const auto& inner : std::span(LodLevels::of(lod)).subspan(level)) entry = inner->offsets[entry];
  return entry;
}

Lod select_entries(const Lod& lod, int level, std::span<const std::int64_t> entries) {
  LodBuilder selected(lod.depth() - level);
  for (const std::int64_t entry : entries) selected.append(lod, level, entry, entry + 1);
  return std::move(selected).finish();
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
  LodLevels levels = LodLevels::of(outer);
  for (std::vector<std::int64_t>& built : offsets_) levels.add(std::move(built));
  return std::move(levels).to_lod();
}

}  // namespace raglan
