// What `split_lod_tensor` and `merge_lod_tensor` have in common.
#pragma once

#include "runtime/core/columns.h"
#include "runtime/core/sequence_checks.h"
#include "runtime/kernels/row_moves/copy_runs.h"

namespace raglan::ops {

/// The mask that sends each entry of a LoD level to the true branch or the false branch.
class BranchMask {
 public:
  BranchMask(const Tensor& x, const Tensor& mask, std::int64_t level)
      : mask_(mask), level_(static_cast<int>(level)), entries_(mask.shape()[0]) {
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
  [[nodiscard]] bool of(std::int64_t entry) const { return mask_[entry] != 0; }

  [[nodiscard]] std::int64_t count(bool branch) const {
    std::int64_t count = 0;
    for (std::int64_t entry = 0; entry < entries_; ++entry) count += of(entry) == branch ? 1 : 0;
    return count;
  }

  /// Adds the rows of each branch to its runs, and prepares those. `lod` is the LoD of the tensor that holds
  /// both branches.
  void add_runs(const Lod& lod, Runs& trues, Runs& falses) const {
    const FirstRows first_rows(lod, level_);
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

 private:
  HostColumn mask_;
  int level_;
  std::int64_t entries_;
};

}  // namespace raglan::ops
