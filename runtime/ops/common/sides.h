// What `split_lod_tensor` and `merge_lod_tensor` have in common.
#pragma once

#include "runtime/core/columns.h"
#include "runtime/core/sequence_checks.h"
#include "runtime/kernels/row_moves/copy_runs.h"

namespace raglan::ops {

/// The side, true or false, of each entry of a level.
class Sides {
 public:
  Sides(const Tensor& x, const Tensor& mask, std::int64_t level)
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
      // The level above groups those entries, as a LoD on the mask groups its rows.
      if (level_ > 0) check_same_sequences("mask", mask.lod(), "x", outer_levels(x.lod(), level_));
    }
  }

  [[nodiscard]] int level() const { return level_; }
  [[nodiscard]] std::int64_t entries() const { return entries_; }
  [[nodiscard]] bool of(std::int64_t entry) const { return mask_[entry] != 0; }

  [[nodiscard]] std::int64_t count(bool side) const {
    std::int64_t count = 0;
    for (std::int64_t entry = 0; entry < entries_; ++entry) count += of(entry) == side ? 1 : 0;
    return count;
  }

  /// Adds the rows of one side to `runs`, in a tensor with `lod` that has both, and prepares them.
  void find(bool side, const Lod& lod, Runs& runs) const {
    for (std::int64_t entry = 0; entry < entries_; ++entry) {
      runs.add(first_row(lod, level_, entry), first_row(lod, level_, entry + (of(entry) == side ? 1 : 0)));
    }
    runs.prepare();
  }

 private:
  HostColumn mask_;
  int level_;
  std::int64_t entries_;
};

}  // namespace raglan::ops
