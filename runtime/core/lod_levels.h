// The implementation of `Lod`, and the functions with which operators derive one LoD from another.
#pragma once

#include <raglan/lod.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "runtime/core/device_plans.h"
#include "runtime/core/internal_api.h"

namespace raglan {

/// Kernels index with 32 bits, so this is the limit on the number of rows, and on the elements in a row.
inline constexpr std::int64_t max_extent = std::numeric_limits<std::int32_t>::max();

struct LodLevel {
  /// Takes offsets that are known to be valid.
  explicit LodLevel(std::vector<std::int64_t> valid_offsets);
  /// Entry `i` has the length `length_of(i)`, which is called once for each entry, in order. It should
  /// capture by value, so that the loop runs in registers.
  LodLevel(std::int64_t entries, auto length_of) : offsets(entries + 1), offsets32(entries + 1) {
    std::int64_t* const wide = offsets.data();
    std::int32_t* const narrow = offsets32.data();
    std::int64_t total = 0;
    std::int64_t most = 0;
    for (std::int64_t i = 0; i < entries; ++i) {
      const std::int64_t length = length_of(i);
      most = std::max(most, length);
      wide[i + 1] = total += length;
      narrow[i + 1] = static_cast<std::int32_t>(total);
    }
    longest = most;
    if (total > max_extent) offsets32.clear();
  }

  [[nodiscard]] std::int64_t entries() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::int64_t length(std::int64_t entry) const { return offsets[entry + 1] - offsets[entry]; }

  std::vector<std::int64_t> offsets;
  std::vector<std::int32_t> offsets32;  ///< For kernels. Empty if the offsets exceed `max_extent`.
  std::int64_t longest = 0;
  DevicePlans device_plans;
};

/// Each level is shared separately, so dropping or adding a level copies no offsets.
class LodLevels : public std::vector<std::shared_ptr<const LodLevel>> {
 public:
  using vector::vector;

  static std::span<const value_type> of(const Lod& lod) {
    return lod.levels_ ? std::span<const value_type>(*lod.levels_) : std::span<const value_type>();
  }

  void add(std::vector<std::int64_t> valid_offsets);
  /// Each level must end at the number of entries in the next.
  Lod to_lod() &&;
};

inline const LodLevel& level_of(const Lod& lod, int level) { return *LodLevels::of(lod)[level]; }
inline const LodLevel& last_level(const Lod& lod) { return *LodLevels::of(lod).back(); }

/// Returns `outer` with a new innermost level. Refuses offsets that are not valid for that level.
Lod with_inner_level(const Lod& outer, std::vector<std::int64_t> offsets);
Lod with_inner_lengths(const Lod& outer, IntList lengths);

/// Returns `lod` with its last level replaced.
Lod with_last_level(const Lod& lod, std::shared_ptr<const LodLevel> level);
/// Returns `lod` with new lengths for its sequences. `length_of` is as for `LodLevel`.
Lod with_lengths(const Lod& lod, const auto& length_of) {
  return with_last_level(lod, std::make_shared<const LodLevel>(lod.sequences(), length_of));
}
/// A LoD of one level.
Lod lod_of(std::int64_t sequences, const auto& length_of) {
  return LodLevels{std::make_shared<const LodLevel>(sequences, length_of)}.to_lod();
}
Lod lod_of(std::vector<std::int64_t> valid_offsets);

/// The offsets of `count` entries, where entry `i` has the length `length_of(i)`.
std::vector<std::int64_t> offsets_from(std::int64_t count, const auto& length_of) {
  std::vector<std::int64_t> offsets(count + 1);
  for (std::int64_t i = 0, total = 0; i < count; ++i) offsets[i + 1] = total += length_of(i);
  return offsets;
}

/// Returns `lod` with each of its sequences cut to at most `longest` rows.
inline Lod truncated(const Lod& lod, std::int64_t longest) {
  const LodLevel& level = last_level(lod);
  if (level.longest <= longest) return lod;
  return with_lengths(lod, [&level, longest](std::int64_t s) { return std::min(level.length(s), longest); });
}

/// The outermost `count` levels.
RAGLAN_INTERNAL_API Lod outer_levels(const Lod& lod, int count);

/// The first row under each entry of a level. If `level` is the LoD's depth, an entry is already a row.
class FirstRows {
 public:
  FirstRows(const Lod& lod, int level)
      : offsets_(level < lod.depth() ? level_of(lod, level).offsets.data() : nullptr),
        inner_(LodLevels::of(lod).subspan(std::min(level + 1, lod.depth()))) {}

  std::int64_t operator[](std::int64_t entry) const {
    if (offsets_ != nullptr) entry = offsets_[entry];
    for (const auto& level : inner_) entry = level->offsets[entry];
    return entry;
  }

 private:
  const std::int64_t* offsets_;
  std::span<const LodLevels::value_type> inner_;
};

/// Builds a LoD from entries of other LoDs, each with all the levels under it.
class LodBuilder {
 public:
  explicit LodBuilder(int depth) : offsets_(depth, {0}) {}

  /// Appends entries `begin..end-1` of `level`. `lod` must have `depth` levels from `level` inward.
  void append(const Lod& lod, int level, std::int64_t begin, std::int64_t end);
  /// Returns the levels of `outer`, followed by the levels that were built.
  Lod finish(const Lod& outer = {}) &&;

 private:
  std::vector<std::vector<std::int64_t>> offsets_;
};

/// The LoD of `count` entries of `level`, with everything under them. They are `entry_at(0)`, `entry_at(1)`
/// and so on, and a copy of `entry_at` is called in that order.
Lod select_entries(const Lod& lod, int level, std::int64_t count, auto entry_at) {
  const std::int64_t* const offsets = level_of(lod, level).offsets.data();
  Lod top = lod_of(count, [offsets, entry_at](std::int64_t i) mutable {
    const std::int64_t entry = entry_at(i);
    return offsets[entry + 1] - offsets[entry];
  });
  if (level + 1 == lod.depth()) return top;

  LodBuilder inner(lod.depth() - level - 1);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t entry = entry_at(i);
    inner.append(lod, level + 1, offsets[entry], offsets[entry + 1]);
  }
  return std::move(inner).finish(top);
}
Lod select_entries(const Lod& lod, int level, std::span<const std::int64_t> entries);

}  // namespace raglan
