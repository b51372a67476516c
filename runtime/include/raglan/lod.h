#pragma once

#include <raglan/shape.h>
#include <raglan/status.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

namespace raglan {

/// How the rows of a tensor form sequences: one table of offsets for each level, outermost first.
///
/// A level's offsets start at 0, never decrease, and end at the number of entries in the level below. The
/// last level counts rows, and its entries are the sequences. A LoD is validated once and is immutable, so
/// copies share the offsets and any thread may read them.
class RAGLAN_API Lod {
 public:
  /// No levels: the LoD of a dense tensor.
  Lod() noexcept = default;

  /// `from_offsets({{0, 2, 3}, {0, 1, 3, 6}})` has two levels over six rows.
  static Result<Lod> from_offsets(std::initializer_list<IntList> levels) noexcept;
  static Result<Lod> from_offsets(std::span<const std::vector<std::int64_t>> levels) noexcept;
  /// `from_lengths({{2, 1}, {1, 2, 3}})` is the same LoD.
  static Result<Lod> from_lengths(std::initializer_list<IntList> levels) noexcept;
  static Result<Lod> from_lengths(std::span<const std::vector<std::int64_t>> levels) noexcept;

  [[nodiscard]] bool empty() const noexcept { return levels_ == nullptr; }
  [[nodiscard]] int depth() const noexcept;
  /// The number of entries in the last level, and the number of rows that they cover. Both are 0 if there are
  /// no levels.
  [[nodiscard]] std::int64_t sequences() const noexcept;
  [[nodiscard]] std::int64_t rows() const noexcept;

  /// The offsets of a level. Level 0 is the outermost, and a negative level counts back from the last. The
  /// result is empty if there is no such level.
  [[nodiscard]] std::span<const std::int64_t> offsets(int level = -1) const noexcept;
  /// The length of each entry of a level: the differences of its offsets.
  [[nodiscard]] std::vector<std::int64_t> lengths(int level = -1) const;

  bool operator==(const Lod& other) const noexcept;

 private:
  friend class LodLevels;
  std::shared_ptr<const class LodLevels> levels_;
};

}  // namespace raglan
