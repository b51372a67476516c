// Reduces rows in the order of a list. Each thread gathers a few segments at a time into its cache, and
// reduces them there.
#include <array>

#include "generators/kernels/segment_reduce/block_constants.h"
#include "generators/kernels/segment_reduce/constants.h"
#include "kernels/gather_rows.h"
#include "runtime/core/context_internals.h"
#include "runtime/dispatch/worker_arrays.h"
#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/kernels/segment_reduce/pass.h"

namespace raglan {
namespace {

constexpr std::int64_t gathered_bytes = 64 << 10;
constexpr std::size_t max_segments = 1024;

/// How many rows the kernels may read past the last segment.
std::int64_t spare_rows(Rows x) { return x.row_bytes() <= narrow_bytes ? window_rows : 1; }

struct GatheringPass {
  const SegmentReduce& job;
  Bounds order;
  const WorkerArrays& arrays;
  std::int64_t capacity;  ///< How many rows a worker can gather.
  SegmentList segments;
  segment_reduce::Pass pass;
  Kernel<kernels::GatherRowsArgs> gather;

  [[nodiscard]] std::int64_t task_bytes() const { return pass.task_bytes(); }

  void operator()(std::int64_t first, std::int64_t last, int worker) const {
    std::array<std::int32_t, max_segments + 1> table;
    while (first < last) {
      const Bounds offsets = neighbours_from(first, last, table);
      const std::int64_t count = std::ssize(offsets) - 1;
      const Rows gathered{arrays[worker], job.x.dtype, offsets.back() + spare_rows(job.x), job.x.width};
      if (offsets.back() > 0) {
        gather({.x = job.x.buffer(),
                .indices = Rows::of(order.subspan(segments.begins[first], offsets.back())).column(),
                .absent = -1,
                .filler = 0,
                .out = gathered.slice(0, offsets.back()).buffer()});
      }
      pass.over(gathered, offsets.first(count), offsets.subspan(1), segments.out.slice(first, first + count))(
          0, count, worker);
      first += count;
    }
  }

  /// Returns the offsets of the segments that are gathered together, counted from the start of `first`. They
  /// are consecutive in `order`. A segment of more than one block counts as empty.
  [[nodiscard]] Bounds neighbours_from(std::int64_t first, std::int64_t last,
                                       std::span<std::int32_t> table) const {
    const std::int32_t start = segments.begins[first];
    std::size_t count = 0;
    table[0] = 0;
    for (std::int64_t s = first; s < last && count < max_segments; ++s) {
      const std::int32_t length = segments.ends[s] - segments.begins[s];
      const std::int32_t end = table[count] + (length > block_rows ? 0 : length);
      if (segments.begins[s] - start != table[count] || end > capacity) break;
      table[++count] = end;
    }
    return table.first(count + 1);
  }
};

}  // namespace

void SegmentReduce::run_on_gathered(const Context& context, Bounds order) const {
  if (out.empty()) return;
  if (is_gpu(context)) {
    const Tensor gathered =
        TensorInternals::allocate_scratch(context, {x.dtype, Shape({std::ssize(order), x.width})});
    gather_rows(context, x, Rows::of(order), Rows::of(gathered));
    SegmentReduce on_copy = *this;
    on_copy.x = Rows::of(gathered);
    on_copy.run(context);
    return;
  }
  const ReduceKernels pooling = ReduceKernels::for_pooling(x.dtype);
  const std::int64_t capacity = std::max(std::min(std::ssize(order), gathered_bytes / x.row_bytes()),
                                         std::min<std::int64_t>(sequences.longest, block_rows));
  // Together the workers hold no more rows than there are.
  const int workers = Threads(context).workers(std::ssize(order), std::max<std::int64_t>(capacity, 1));
  const WorkerArrays arrays(context, workers, (capacity + spare_rows(x)) * x.row_bytes());
  reduce_in_blocks(
      context, *this, pooling.fold,
      [&](const SegmentList& segments) {
        return GatheringPass{*this,
                             order,
                             arrays,
                             capacity,
                             segments,
                             {*this, pooling, segments},
                             kernels::gather_rows(x.element_size(), DType::int32)};
      },
      workers);
}

}  // namespace raglan
