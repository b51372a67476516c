#pragma once

#include <raglan/lod.h>

#include <cstdint>
#include <memory>
#include <span>

namespace raglan {

/// The entries of one LoD level, sorted stably from longest to shortest. `lod_rank_table` makes a table. It
/// is immutable, and copies share the data.
class RAGLAN_API RankTable {
 public:
  /// A table of no entries.
  RankTable() noexcept = default;

  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(indices()); }
  /// Each entry's position in its level.
  [[nodiscard]] std::span<const std::int64_t> indices() const noexcept;
  /// Each entry's length, in entries of the next level, or in rows at the last level.
  [[nodiscard]] std::span<const std::int64_t> lengths() const noexcept;
  /// The first length, which is the number of time steps; 0 if there are no entries.
  [[nodiscard]] std::int64_t longest() const noexcept;
  /// How many entries are longer than `step`: the batch size at that time step.
  [[nodiscard]] std::int64_t longer_than(std::int64_t step) const noexcept;

  /// The level that was ranked.
  [[nodiscard]] int level() const noexcept { return lod_.empty() ? 0 : lod_.depth() - 1; }
  /// The ranked LoD, from its outermost level down to the level that was ranked.
  [[nodiscard]] const Lod& lod() const noexcept { return lod_; }

 private:
  friend struct Ranking;
  Lod lod_;
  std::shared_ptr<const struct Ranking> ranking_;
};

}  // namespace raglan
