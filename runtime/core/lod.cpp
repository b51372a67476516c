#include <raglan/lod.h>

#include <algorithm>
#include <functional>

#include "runtime/core/lod_levels.h"
#include "runtime/core/refuse.h"

namespace raglan {
namespace {

void check_offsets(std::size_t level, IntList offsets) {
  if (offsets.empty()) {
    refuse(StatusCode::invalid_lod, "level {} has no offsets; a level with no entries is [0]", level);
  }
  if (offsets[0] != 0) {
    refuse(StatusCode::invalid_lod, "level {}: the offset at position 0 is {}, expected 0", level,
           offsets[0]);
  }
  if (const auto drop = std::ranges::adjacent_find(offsets, std::greater()); drop != offsets.end()) {
    refuse(StatusCode::invalid_lod, "level {}: the offsets decrease from {} to {} at position {}", level,
           drop[0], drop[1], drop - offsets.begin() + 1);
  }
}

std::vector<std::int64_t> checked_offsets(std::size_t level, IntList offsets) {
  check_offsets(level, offsets);
  return {offsets.begin(), offsets.end()};
}

std::vector<std::int64_t> summed_lengths(std::size_t level, IntList lengths) {
  std::vector<std::int64_t> offsets(lengths.size() + 1);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] < 0) {
      refuse(StatusCode::invalid_lod, "level {}: the length at position {} is {}, expected 0 or more", level,
             i, lengths[i]);
    }
    if (__builtin_add_overflow(offsets[i], lengths[i], &offsets[i + 1])) {
      refuse(StatusCode::too_large, "level {}: the sum of the lengths passes int64 at position {}", level, i);
    }
  }
  return offsets;
}

void check_levels_fit(const LodLevels& levels) {
  for (std::size_t inner = 1; inner < levels.size(); ++inner) {
    const LodLevel& outer = *levels[inner - 1];
    if (outer.offsets.back() != levels[inner]->entries()) {
      refuse(StatusCode::invalid_lod,
             "level {}: the offsets end at {} (position {}) but level {} has size {}", inner - 1,
             outer.offsets.back(), outer.entries(), inner, levels[inner]->entries());
    }
  }
}

Result<Lod> make_lod(const auto& lists, auto offsets_in) noexcept {
  return guarded("LoD", [&] {
    LodLevels levels;
    for (const IntList list : lists) levels.add(offsets_in(levels.size(), list));
    check_levels_fit(levels);
    return std::move(levels).to_lod();
  });
}

}  // namespace

Lod with_inner_level(const Lod& outer, std::vector<std::int64_t> offsets) {
  LodLevels levels(LodLevels::of(outer).begin(), LodLevels::of(outer).end());
  check_offsets(levels.size(), offsets);
  levels.add(std::move(offsets));
  check_levels_fit(levels);
  return std::move(levels).to_lod();
}

Lod with_inner_lengths(const Lod& outer, IntList lengths) {
  return with_inner_level(outer, summed_lengths(outer.depth(), lengths));
}

Result<Lod> Lod::from_offsets(std::initializer_list<IntList> levels) noexcept {
  return make_lod(levels, checked_offsets);
}

Result<Lod> Lod::from_offsets(std::span<const std::vector<std::int64_t>> levels) noexcept {
  return make_lod(levels, checked_offsets);
}

Result<Lod> Lod::from_lengths(std::initializer_list<IntList> levels) noexcept {
  return make_lod(levels, summed_lengths);
}

Result<Lod> Lod::from_lengths(std::span<const std::vector<std::int64_t>> levels) noexcept {
  return make_lod(levels, summed_lengths);
}

int Lod::depth() const noexcept { return empty() ? 0 : static_cast<int>(levels_->size()); }

std::int64_t Lod::sequences() const noexcept { return empty() ? 0 : levels_->back()->entries(); }

std::int64_t Lod::rows() const noexcept { return empty() ? 0 : levels_->back()->offsets.back(); }

std::span<const std::int64_t> Lod::offsets(int level) const noexcept {
  if (level < -depth() || level >= depth()) return {};
  return (*levels_)[level < 0 ? level + depth() : level]->offsets;
}

std::vector<std::int64_t> Lod::lengths(int level) const {
  const std::span<const std::int64_t> all = offsets(level);
  if (all.empty()) return {};
  std::vector<std::int64_t> lengths(all.size() - 1);
  std::ranges::transform(all.subspan(1), all, lengths.begin(), std::minus());
  return lengths;
}

bool Lod::operator==(const Lod& other) const noexcept {
  return std::ranges::equal(LodLevels::of(*this), LodLevels::of(other),
                            [](const auto& a, const auto& b) { return a == b || a->offsets == b->offsets; });
}

}  // namespace raglan
