#pragma once

#include "generators/kernels/segment_reduce/constants.h"
#include "kernels/fold_blocks.h"
#include "kernels/reduce_wide.h"
#include "runtime/kernels/segment_reduce/blocks.h"

namespace raglan::segment_reduce {

/// Reduces segments on the CPU, with the kernel that suits their width.
class Pass {
 public:
  Pass(const SegmentReduce& job, const ReduceKernels& kernels, const SegmentList& segments);

  /// The same reduction of other rows, which have the same dtype and width.
  [[nodiscard]] Pass over(Rows x, Bounds begins, Bounds ends, Results out) const;
  [[nodiscard]] std::int64_t task_bytes() const { return kernel_.task_bytes(); }

  void operator()(std::int64_t first, std::int64_t last, int /*worker*/) const {
    is_narrow() ? reduce_narrow(first, last) : reduce_wide(first, last);
  }

 private:
  [[nodiscard]] bool is_narrow() const {
    return x_.width <= narrow_columns && x_.row_bytes() <= narrow_bytes;
  }

  void reduce_narrow(std::int64_t first, std::int64_t last) const;
  void reduce_wide(std::int64_t first, std::int64_t last) const;
  void reduce_columns(std::int64_t columns, std::int64_t first, std::int64_t last) const;
  void reduce_panel(Panel panel, std::int64_t first, std::int64_t last) const;
  void reduce(halide_buffer_t* rows, Panel panel, std::int64_t first, std::int64_t last) const;

  Rows x_;
  std::uint64_t pad_;
  Bounds begins_, ends_;
  Divisor divisor_;
  Results out_;
  SegmentCode kernel_;
};

}  // namespace raglan::segment_reduce
