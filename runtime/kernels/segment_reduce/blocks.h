// The order in which the CPU reduces sequences. There are three passes: the short sequences, the blocks of
// the long ones, and the folding of those blocks. Each is shared among threads by rows, and none depends on
// where the shares are cut.
#pragma once

#include <algorithm>
#include <ranges>

#include "generators/kernels/segment_reduce/constants.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/segment_reduce/segment_reduce.h"

namespace raglan {

using Bounds = std::span<const std::int32_t>;

/// Rows of values, with the index of each if the reduction has them.
struct Results {
  Rows values;
  std::int32_t* indices;

  [[nodiscard]] Results slice(std::int64_t begin, std::int64_t end) const {
    return {values.slice(begin, end), indices != nullptr ? indices + begin * values.width : nullptr};
  }
  /// A kernel without indices never touches this buffer, but is still given one.
  [[nodiscard]] Buffer index_buffer(Panel panel) const {
    const auto* data =
        indices != nullptr ? indices + panel.first : reinterpret_cast<const std::int32_t*>(values.data);
    return Buffer::rows_of(data, {panel.count, 1}, {values.count, values.width});
  }
  [[nodiscard]] Buffer index_buffer() const { return index_buffer({0, values.width}); }
};

/// What one pass reduces. A segment of more than `block_rows` rows counts as empty.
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
  /// Once the segments are reduced, this writes the long sequences' results.
  void fold(Threads threads, const SegmentReduce& job, FoldKernel kernel) const;

 private:
  using Table = std::span<std::int32_t>;

  Scratch<std::byte> memory_;
  Table begins_, ends_;
  Table first_blocks_, lengths_, sequences_;
  Results results_{};
};

/// `pass_for(segments)` gives a callable that reduces segments `first..last-1`, and has `task_bytes()`.
void reduce_in_blocks(const Context& context, const SegmentReduce& job, FoldKernel fold,
                      const auto& pass_for) {
  const Bounds offsets = job.sequences.offsets32;
  // The kernels read some row even for an empty sequence.
  if (offsets.back() == 0) {
    fill_elements(context, job.pad, job.out.tensor());
    if (job.out_index != nullptr) std::fill_n(job.out_index, job.out.count * job.out.width, -1);
    return;
  }
  // `cost_before(s)` is the rows read and written for the segments before `s`.
  const auto run = [&](const SegmentList& segments, const auto& cost_before) {
    const auto pass = pass_for(segments);
    const auto numbers = std::views::iota(0, static_cast<std::int32_t>(segments.ends.size()));
    Threads(context).split(cost_before(std::ssize(segments.ends)),
                           grain_of(pass.task_bytes(), job.out.row_bytes()),
                           [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                             pass(*std::ranges::lower_bound(numbers, begin, {}, cost_before),
                                  *std::ranges::lower_bound(numbers, end, {}, cost_before));
                           });
  };
  const Blocks blocks(context, job);
  run({offsets.first(job.out.count), offsets.subspan(1), job.divisor, {job.out, job.out_index}},
      [&](std::int64_t s) { return offsets[s] + s; });
  if (job.sequences.longest <= block_rows) return;
  run(blocks.segments(), [](std::int64_t block) { return block * block_rows; });
  blocks.fold(context, job, fold);
}

}  // namespace raglan
