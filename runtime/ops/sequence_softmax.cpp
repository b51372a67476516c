// A softmax is four steps: the maximum, the exponential, the sum and the division. They run on one group of
// sequences at a time, which stays in cache. Spreading each sequence's maximum and sum over its rows makes
// the two costly steps flat, however short the sequences and narrow the rows.
#include "host/sequence_softmax.h"

#include <algorithm>

#include "kernels/softmax_shares.h"
#include "kernels/softmax_terms.h"
#include "kernels/spread_rows.h"
#include "runtime/core/memory.h"
#include "runtime/launch/elementwise.h"
#include "runtime/launch/segment_reduce.h"

namespace raglan::ops {
namespace {

/// Sequences are grouped up to this many elements. A larger sequence is a group of its own.
constexpr std::int64_t group_elements = 4096;
/// A sequence of more elements than this is itself shared among the threads.
constexpr std::int64_t shared_elements = 1 << 17;

using Offsets = std::span<const std::int32_t>;

/// An array for each worker, each on cache lines of its own, with a window of slack behind it.
class WorkerArrays {
 public:
  WorkerArrays(const Context& context, int workers, std::int64_t bytes)
      : stride_(bytes == 0 ? 0 : (bytes / 64 + 2) * 64), all_(context, workers * stride_) {}

  std::byte* operator[](int worker) const { return all_.data() + worker * stride_; }

 private:
  std::int64_t stride_;
  Scratch<std::byte> all_;
};

class Softmax {
 public:
  /// Has room for `workers` groups at once, with no sequence above `longest` rows.
  Softmax(const Context& context, Rows x, Rows out, int workers, std::int64_t longest)
      : x_(x),
        out_(out),
        wide_(computed_in(x.dtype)),
        longest_(longest),
        group_rows_(std::clamp<std::int64_t>(group_elements / x.width, 1, x.count)),
        exponentiate_(kernels::softmax_terms(x.dtype)),
        divide_(kernels::softmax_shares(x.dtype)),
        offsets_(context, workers, (group_rows_ + 2) * size_of(DType::int32)),
        per_sequence_(context, workers, group_rows_ * x.width * size_of(wide_)),
        per_row_(context, workers, group_rows_ * x.width * size_of(wide_)),
        terms_(context, workers,
               wide_ == x.dtype ? 0 : std::max(group_rows_, longest) * x.width * size_of(wide_)),
        blocks_(context, workers,
                SegmentReduce::scratch_bytes(std::max(group_rows_, longest), x.width, longest)) {}

  /// Normalises the sequences that `offsets` bound, except those above `longest` rows.
  void run(Threads threads, int worker, Offsets offsets) const {
    auto* group = reinterpret_cast<std::int32_t*>(offsets_[worker]);
    group[0] = 0;
    for (std::size_t s = 0; s + 1 < offsets.size();) {
      const std::int32_t first_row = offsets[s];
      // Half of the sequences of a graph are empty, so they are dropped without a branch.
      std::size_t count = 0;
      do {
        group[count + 1] = offsets[s + 1] - first_row;
        count += offsets[s + 1] != offsets[s] ? 1 : 0;
        ++s;
      } while (s + 1 < offsets.size() && offsets[s + 1] - first_row <= group_rows_);
      if (count > 0 && (count > 1 || group[1] <= longest_)) {
        normalise(threads, worker, first_row, {group, count + 1});
      }
    }
  }

 private:
  void normalise(Threads threads, int worker, std::int64_t first_row, Offsets group) const {
    const Rows x = x_.slice(first_row, first_row + group.back());
    const Rows out = out_.slice(first_row, first_row + group.back());
    const Rows terms = wide_ == out.dtype ? out : Rows{terms_[worker], wide_, x.count, x.width};
    const auto step = [&](Reduction reduction, ElementwiseKernel kernel, Rows from, Rows to) {
      Rows reduced{per_sequence_[worker], from.dtype, std::ssize(group) - 1, from.width};
      SegmentReduce{reduction, from, group, std::min(longest_, from.count), reduced}.run(threads,
                                                                                         blocks_[worker]);
      if (reduced.count > 1) reduced = spread(reduced, group, per_row_[worker]);
      map_elements(threads, kernel, {from.tensor(), 0}, {reduced.tensor(), 0}, to.tensor());
    };
    step(Reduction::max, exponentiate_, x, terms);
    step(Reduction::sum, divide_, terms, out);
  }

  static Rows spread(Rows from, Offsets group, std::byte* memory) {
    const Rows to{memory, from.dtype, group.back(), from.width};
    const auto with_slack = [](Rows rows) -> Buffer {
      return {rows.data, rows.element_size(), rows.count * rows.width + window_rows};
    };
    kernels::spread_rows(to.element_size())(with_slack(from), Buffer(group),
                                            static_cast<std::int32_t>(to.width), with_slack(to));
    return to;
  }

  Rows x_, out_;
  DType wide_;
  std::int64_t longest_, group_rows_;
  ElementwiseKernel exponentiate_, divide_;
  WorkerArrays offsets_, per_sequence_, per_row_, terms_, blocks_;
};

}  // namespace

TensorSpec plan(const SequenceSoftmaxArgs& args) { return args.x.spec(); }

void run(const Context& context, const SequenceSoftmaxArgs& args, const Tensor& out) {
  const Rows x = Rows::of(args.x);
  if (x.empty()) return;
  const LodLevel& sequences = last_level(args.x.lod());
  const Offsets offsets = sequences.offsets32;
  const Threads threads = context;
  const std::int64_t grain = grain_of(kernels::softmax_terms(x.dtype).task_bytes, 2 * x.row_bytes());
  const std::int64_t unshared_rows =
      std::min(sequences.longest, std::max<std::int64_t>(1, shared_elements / x.width));

  const Softmax unshared(context, x, Rows::of(out), threads.workers(x.count, grain), unshared_rows);
  if (sequences.longest > unshared_rows) {
    const Softmax shared(context, x, Rows::of(out), 1, sequences.longest);
    for (std::int64_t s = 0; s < sequences.entries(); ++s) {
      if (sequences.length(s) > unshared_rows) shared.run(threads, 0, offsets.subspan(s, 2));
    }
  }
  // A task takes the sequences that start in its rows.
  threads.split(x.count, grain, [&](std::int64_t begin, std::int64_t end, int worker) {
    unshared.run(Threads::calling(), worker,
                 {std::ranges::lower_bound(offsets, begin), std::ranges::lower_bound(offsets, end) + 1});
  });
}

}  // namespace raglan::ops
