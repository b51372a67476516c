// The CPU reduces sequences in three passes: the short sequences, then the blocks of `block_rows` rows that
// long sequences are split into, and then the blocks' partial results. The threads split each pass by rows,
// and the results do not depend on that split.
#pragma once

#include <algorithm>

#include "generators/kernels/segment_reduce/block_constants.h"
#include "generators/kernels/segment_reduce/variants.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/segment_reduce/segment_reduce.h"

namespace raglan {

/// A reduction's output rows, and the index of each value if the reduction returns indices.
struct Results {
  Rows values;
  std::int32_t* indices;

  [[nodiscard]] Results slice(std::int64_t begin, std::int64_t end) const {
    return {values.slice(begin, end), indices != nullptr ? indices + begin * values.width : nullptr};
  }
  /// A kernel that returns no indices never accesses this buffer, but still needs the argument.
  [[nodiscard]] Buffer index_buffer(Panel panel) const {
    const auto* data =
        indices != nullptr ? indices + panel.first : reinterpret_cast<const std::int32_t*>(values.data);
    return Buffer::rows_of(data, {panel.count, 1}, {values.count, values.width});
  }
  [[nodiscard]] Buffer index_buffer() const { return index_buffer({0, values.width}); }
};

/// The segments that one pass reduces. The kernels treat a segment of more than `block_rows` rows as empty.
struct SegmentList {
  Bounds begins, ends;
  Divisor divisor;
  Results out;
};

/// The long sequences, cut into blocks.
class Blocks {
 public:
  Blocks(const Context& context, const SegmentReduce& job);

  [[nodiscard]] SegmentList segments() const { return {begins_, ends_, Divisor::one, results_}; }
  /// Combines the blocks' partial results into the long sequences' results. `segments()` must have been
  /// reduced first.
  void fold(Threads threads, const SegmentReduce& job, FoldKernel kernel) const;

 private:
  using Table = std::span<std::int32_t>;

  Scratch<std::byte> memory_;
  Table begins_, ends_;
  Table first_blocks_, lengths_, sequences_;
  Results results_{};
};

/// `pass_for(segments)` returns an object that has `task_bytes()`, and that reduces segments `first..last-1`
/// when it is called with `(first, last, worker)`.
void reduce_in_blocks(const Context& context, const SegmentReduce& job, FoldKernel fold, const auto& pass_for,
                      int max_workers = Threads::max_workers) {
  const Bounds offsets = job.sequences.offsets32;
  // The kernels read a row even for an empty sequence, so they cannot run on an input with no rows.
  if (offsets.back() == 0) {
    fill_elements(context, job.pad, job.out.tensor());
    if (job.out_index != nullptr) std::fill_n(job.out_index, job.out.count * job.out.width, -1);
    return;
  }
  // `cost_before(s)` is the number of rows read and written for the segments before `s`.
  const auto run = [&](const SegmentList& segments, const auto& cost_before) {
    const auto pass = pass_for(segments);
    Threads(context)
        .at_most(max_workers)
        .split_by_cost(std::ssize(segments.ends), cost_before,
                       grain_of(pass.task_bytes(), job.out.row_bytes()), pass);
  };
  const Blocks blocks(context, job);
  run({offsets.first(job.out.count), offsets.subspan(1), job.divisor, {job.out, job.out_index}},
      [&](std::int64_t s) { return offsets[s] + s; });
  if (job.sequences.longest <= block_rows) return;
  run(blocks.segments(), [](std::int64_t block) { return block * block_rows; });
  blocks.fold(context, job, fold);
}

}  // namespace raglan
