// Short sequences go through the kernels in batches that stay in cache. A long sequence is split into
// blocks, whose maxima and scales are merged between the two kernels. The results do not depend on how the
// batches or the threads' tasks are split.
#include "runtime/kernels/softmax/softmax.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "generators/kernels/softmax/variants.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/element.h"
#include "runtime/kernels/softmax/passes.h"

namespace raglan {
namespace {

constexpr std::int64_t batch_elements = 4096;
constexpr std::int64_t blocks_at_once = 64;
/// A sequence with more elements than this is split among the threads.
constexpr std::int64_t shared_elements = 1 << 17;

using namespace softmax_passes;

/// Replaces each block's maxima and scales with those of the whole sequence.
template <class T>
void merge_totals(const Segments& blocks, std::int64_t width) {
  auto* const maxima = reinterpret_cast<T*>(blocks.maxima.data);
  auto* const scales = reinterpret_cast<T*>(blocks.scales.data);
  const std::int64_t stride = blocks.maxima.width;
  const std::int64_t end = blocks.count() * stride;
  for (std::int64_t column = 0; column < width; ++column) {
    T maximum = maxima[column];
    for (std::int64_t at = column; at < end; at += stride) maximum = std::max(maximum, maxima[at]);
    double sum = 0;
    for (std::int64_t at = column; at < end; at += stride) sum += std::exp(maxima[at] - maximum) / scales[at];
    for (std::int64_t at = column; at < end; at += stride) {
      std::tie(maxima[at], scales[at]) = std::pair(maximum, static_cast<T>(1 / sum));
    }
  }
}

class Softmax {
 public:
  /// Allocates scratch memory for `workers` threads, and for sequences of up to `longest` rows.
  Softmax(const Context& context, const Passes& passes, Rows x, int workers, std::int64_t longest)
      : passes_(passes),
        width_(x.width),
        wide_(compute_dtype(x.dtype)),
        longest_(longest),
        batch_rows_(std::clamp<std::int64_t>(batch_elements / x.width, 1, std::min(passes.block(), x.count))),
        capacity_(std::max(batch_rows_, longest / passes.block() + 1)),
        offsets_(context, workers, (capacity_ + 2) * size_of(DType::int32)),
        totals_(context, workers, 2 * capacity_ * passes.columns() * size_of(wide_)) {}

  /// Normalizes the sequences in `offsets`. Sequences of more than `longest` rows are skipped, and the caller
  /// must process them afterwards.
  void run(int worker, Offsets offsets) const {
    auto* const batch = reinterpret_cast<std::int32_t*>(offsets_[worker]);
    for (std::size_t s = 0; s + 1 < offsets.size();) {
      std::int32_t end = batch[0] = offsets[s];
      const std::int64_t limit = end + batch_rows_;
      // In graph data half of the sequences may be empty, so empty ones are dropped without a branch.
      std::int64_t count = 0;
      do {
        const std::int32_t begin = std::exchange(end, offsets[++s]);
        batch[count + 1] = end;
        count += end != begin ? 1 : 0;
      } while (s + 1 < offsets.size() && offsets[s + 1] <= limit);

      const std::int64_t rows = batch[count] - batch[0];
      if (rows == 0) continue;
      if (rows <= passes_.block()) {
        passes_.normalize(worker, segments(worker, count), offsets.back());
      } else if (rows <= longest_) {
        run_long(Threads::calling(), worker, batch[0], batch[1]);
      }
    }
  }

  void run_long(Threads threads, int worker, std::int32_t begin, std::int32_t end) const {
    auto* const cuts = reinterpret_cast<std::int32_t*>(offsets_[worker]);
    std::int64_t count = 0;
    for (std::int64_t row = begin; row < end; row += passes_.block()) {
      cuts[count++] = static_cast<std::int32_t>(row);
    }
    cuts[count] = end;

    const Segments blocks = segments(worker, count);
    const std::int64_t stored = passes_.stores_exponentials() ? (end - begin) / passes_.block() : 0;
    const Segments whole = blocks.slice(0, stored);
    const Segments others = blocks.slice(stored, count);
    for_each_task(threads, others, [&](int thread, const Segments& part, std::int64_t /*end_row*/) {
      passes_.find_totals(worker + thread, part);
    });
    if (stored > 0) store_exponentials(threads, whole, floats_of(blocks.maxima));
    (wide_ == DType::float32 ? merge_totals<float> : merge_totals<double>)(blocks, width_);
    for_each_task(threads, whole, [&](int /*thread*/, const Segments& part, std::int64_t /*end_row*/) {
      passes_.rescale(part, floats_of(part.scales).front());
    });
    for_each_task(threads, others, [&](int thread, const Segments& part, std::int64_t end_row) {
      passes_.write_weights(worker + thread, part, end_row);
    });
  }

 private:
  /// A kernel counts elements in 32 bits, so even one thread takes the blocks a few at a time.
  void for_each_task(Threads threads, const Segments& blocks, const auto& pass) const {
    const std::int64_t grain = 4 * (passes_.grain() / passes_.block() + 1);
    threads.split(blocks.count(), grain, [&](std::int64_t first, std::int64_t last, int thread) {
      for (; first < last; first += blocks_at_once) {
        pass(thread, blocks.slice(first, std::min(first + blocks_at_once, last)), blocks.offsets[last]);
      }
    });
  }

  /// `maxima` has those of the `whole` blocks, which this finds, and then that of a shorter last block.
  void store_exponentials(Threads threads, const Segments& whole, std::span<float> maxima) const {
    for_each_task(threads, whole, [&](int /*thread*/, const Segments& part, std::int64_t /*end_row*/) {
      passes_.find_maxima(part);
    });
    const float maximum = std::ranges::max(maxima);
    std::ranges::fill(maxima.first(whole.count()), maximum);
    for_each_task(threads, whole, [&](int /*thread*/, const Segments& part, std::int64_t /*end_row*/) {
      passes_.store_exponentials(part, maximum);
    });
  }

  [[nodiscard]] Segments segments(int worker, std::int64_t count) const {
    const Rows totals{totals_[worker], wide_, 2 * count, passes_.columns()};
    return {Offsets(reinterpret_cast<std::int32_t*>(offsets_[worker]), count + 1), totals.slice(0, count),
            totals.from(count)};
  }

  const Passes& passes_;
  std::int64_t width_;
  DType wide_;
  std::int64_t longest_, batch_rows_, capacity_;
  WorkerArrays offsets_, totals_;
};

}  // namespace

void softmax_rows(const Context& context, SoftmaxMode mode, Rows x, const LodLevel& sequences, Rows out) {
  if (x.empty()) return;
  if (is_gpu(context)) {
    gpu::softmax_rows(context, mode, x, sequences, out);
    return;
  }
  const Offsets offsets = sequences.offsets32;
  const Threads threads = context;
  const int workers = threads.workers(x.count, 1);
  const Passes passes(context, mode, x, out, workers, sequences.longest);
  const std::int64_t unshared_rows =
      std::min(sequences.longest, std::max(passes.block(), shared_elements / x.width));
  // Each task has the overhead of searching the offsets and copying its last rows, so there are only as many
  // tasks as load balancing needs.
  const std::int64_t grain = std::max(passes.grain(), x.count / workers / 24);
  const Softmax unshared(context, passes, x, threads.workers(x.count, grain), unshared_rows);
  const Softmax shared(context, passes, x, sequences.longest > unshared_rows ? 1 : 0, sequences.longest);

  // A task takes the sequences that start in its rows.
  threads.split(x.count, grain, [&](std::int64_t begin, std::int64_t end, int worker) {
    unshared.run(worker,
                 {std::ranges::lower_bound(offsets, begin), std::ranges::lower_bound(offsets, end) + 1});
  });
  for (std::int64_t s = 0; sequences.longest > unshared_rows && s < sequences.entries(); ++s) {
    if (sequences.length(s) > unshared_rows) shared.run_long(threads, 0, offsets[s], offsets[s + 1]);
  }
}

}  // namespace raglan
