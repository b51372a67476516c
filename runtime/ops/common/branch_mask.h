// What `split_lod_tensor` and `merge_lod_tensor` have in common.
#pragma once

#include <array>
#include <utility>

#include "runtime/core/columns.h"
#include "runtime/core/sequence_checks.h"
#include "runtime/kernels/row_moves/short_runs.h"

namespace raglan::ops {

/// The mask that sends each entry of a LoD level to the true branch or the false branch.
class BranchMask {
 public:
  BranchMask(const Tensor& x, const Tensor& mask, std::int64_t level)
      : flags_(TensorInternals::bytes(mask)),
        stride_(mask.strides()[0]),
        level_(static_cast<int>(level)),
        entries_(mask.shape()[0]) {
    const int depth = x.lod().depth();
    if (level >= std::max(depth, 1)) {
      refuse(StatusCode::invalid_argument,
             depth == 0 ? "level is {}, expected 0, as x has no LoD"
                        : "level is {}, but the LoD of x has levels 0 to {}",
             level, depth - 1);
    }
    if (depth == 0) {
      check_column("mask", mask, x.shape()[0], "row of x");
    } else {
      check_column("mask", mask, level_of(x.lod(), level_).entries(), "entry of that level of x");
      // A LoD on the mask must group its rows as the level above groups those entries.
      if (level_ > 0) check_same_sequences("mask", mask.lod(), "x", outer_levels(x.lod(), level_));
    }
  }

  [[nodiscard]] int level() const { return level_; }
  [[nodiscard]] std::int64_t entries() const { return entries_; }
  [[nodiscard]] bool of(std::int64_t entry) const { return flags_[entry * stride_] != std::byte{0}; }

  /// How many of the first `entries` entries go to the true branch.
  [[nodiscard]] std::int64_t trues_before(std::int64_t entries) const {
    std::int64_t count = 0;
    std::int64_t entry = 0;
    // The compiler vectorizes only a loop of a constant length.
    for (constexpr int block = 64; stride_ == 1 && entry + block <= entries; entry += block) {
      std::uint8_t in_block = 0;
      for (int i = 0; i < block; ++i) in_block += flags_[entry + i] != std::byte{0} ? 1 : 0;
      count += in_block;
    }
    for (; entry < entries; ++entry) count += of(entry) ? 1 : 0;
    return count;
  }

  enum class Direction : std::uint8_t { split, merge };

  /// Copies the rows of `whole`, which holds both branches, to `falses` and `trues`, or from them.
  template <Direction direction>
  void move(const Context& context, const Tensor& whole, const Tensor& falses, const Tensor& trues) const {
    const Rows rows = Rows::of(whole);
    const FirstRows first_rows(whole.lod(), level_);
    if (are_short_runs(context, rows, entries_)) {
      const auto move_entries = [&](std::int64_t first, std::int64_t last) {
        const std::int64_t first_true = trues_before(first);
        const std::int64_t last_true = last == entries_ ? item_count(trues) : trues_before(last);
        move_in_order<direction>(
            *this, first_rows, first, last, rows,
            {items_of(falses, first - first_true, last - last_true), items_of(trues, first_true, last_true)});
      };
      split_entries(
          context, rows, entries_, [&](std::int64_t entry) { return first_rows[entry]; }, move_entries);
      return;
    }
    Runs false_runs(context, entries_);
    Runs true_runs(context, entries_);
    add_runs(first_rows, false_runs, true_runs);
    for (const auto& [runs, branch] : {std::pair(&true_runs, &trues), std::pair(&false_runs, &falses)}) {
      direction == Direction::split ? runs->gather(rows, Rows::of(*branch))
                                    : runs->scatter(Rows::of(*branch), rows);
    }
  }

 private:
  static Cursor items_of(const Tensor& branch, std::int64_t first, std::int64_t last) {
    const FirstRows first_rows(branch.lod(), 0);
    return Cursor(Rows::of(branch).slice(first_rows[first], first_rows[last]));
  }

  /// The arguments are copies, which no store of a row can change, so they stay in registers.
  template <Direction direction>
  static void move_in_order(BranchMask mask, FirstRows first_rows, std::int64_t first, std::int64_t last,
                            Rows rows, std::array<Cursor, 2> branches) {
    const std::int64_t row_bytes = rows.row_bytes();
    Cursor whole(rows.slice(first_rows[first], first_rows[last]));
    std::int64_t begin = first_rows[first];
    // Neighbours in the same branch are one run. This moves the run that starts at `entry`, and returns its
    // end.
    const auto move_run = [&](std::int64_t entry, bool flag, Cursor& branch) {
      while (entry < last && mask.of(entry) == flag) ++entry;
      const std::int64_t end = first_rows[entry];
      const std::int64_t bytes = (end - std::exchange(begin, end)) * row_bytes;
      direction == Direction::split ? branch.append(whole, bytes) : whole.append(branch, bytes);
      return entry;
    };
    for (std::int64_t entry = first; entry < last;) {
      entry = move_run(entry, false, branches[0]);
      entry = move_run(entry, true, branches[1]);
    }
  }

  void add_runs(const FirstRows& first_rows, Runs& falses, Runs& trues) const {
    for (std::int64_t entry = 0, begin = 0; entry < entries_; ++entry) {
      // The other branch gets an empty run, so that no jump depends on the mask.
      const std::int64_t end = first_rows[entry + 1];
      const std::int64_t split = begin + (end - begin) * static_cast<int>(of(entry));
      trues.add(begin, split);
      falses.add(split, end);
      begin = end;
    }
    trues.prepare();
    falses.prepare();
  }

  const std::byte* flags_;
  std::int64_t stride_;
  int level_;
  std::int64_t entries_;
};

}  // namespace raglan::ops
