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
/// A level starts at 0, never decreases, and ends at the number of entries in the level below; the last
/// level counts rows, and its entries are the sequences. A LoD is validated once and never changes, so
/// copies share it and any thread may read it.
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
  /// Entries of the last level, and the rows that they cover. Both are 0 if there are no levels.
  [[nodiscard]] std::int64_t sequences() const noexcept;
  [[nodiscard]] std::int64_t rows() const noexcept;

  /// The offsets of a level, counted from the outermost, or from the last if it is negative. Empty if there
  /// is none.
  [[nodiscard]] std::span<const std::int64_t> offsets(int level = -1) const noexcept;
  /// The differences of those offsets.
  [[nodiscard]] std::vector<std::int64_t> lengths(int level = -1) const;

  bool operator==(const Lod& other) const noexcept;

 private:
  friend class LodLevels;
  std::shared_ptr<const class LodLevels> levels_;
};

}  // namespace raglan
