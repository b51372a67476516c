// A sort maps the values to keys, finds the order of the keys, and then takes the values in that order. The
// CPU does all three for a few thousand rows at a time, so the keys and the order stay in its cache.
#include "runtime/kernels/sort/sort.h"

#include <ranges>

#include "generators/kernels/sort/constants.h"
#include "kernels/rank_keys.h"
#include "kernels/sort_keys.h"
#include "kernels/take_sorted.h"
#include "runtime/dispatch/worker_arrays.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/kernels/row_moves/ragged_tasks.h"
#include "runtime/kernels/sort/long_sequences.h"

namespace raglan {
namespace {

std::uint64_t flipped_bits(const SegmentSort& job) { return job.descending ? ~std::uint64_t{0} : 0; }

/// Writes a job's results.
class ResultWriter {
 public:
  ResultWriter(const Context& context, const SegmentSort& job)
      : context_(context),
        job_(job),
        starts_(LodTable::of_offsets(context, job.sequences)),
        tasks_(&job.kept == &job.sequences ? RaggedTasks(context, job.kept)
                                           : RaggedTasks(context, job.kept, job.sequences)) {}

  /// Writes sequences `first..last-1`. `order` starts with the first of them.
  void operator()(Threads threads, std::int64_t first, std::int64_t last,
                  std::span<const std::int32_t> order) const {
    const std::int64_t row_bytes = 2 * job_.x.row_bytes() + job_.positions.row_bytes();
    tasks_.run(threads, job_.kept.offsets[first], job_.kept.offsets[last],
               grain_of(kernel_.task_bytes(), row_bytes),
               [&](halide_buffer_t* offsets, std::int32_t begin, std::int32_t end) {
                 run_kernel(context_, kernel_,
                            {.offsets = offsets,
                             .begin = begin,
                             .end = end,
                             .x = job_.x.column(),
                             .starts = Buffer(starts_.span()),
                             .order = Buffer::starting_at(job_.sequences.offsets[first], order),
                             .values = job_.values.column(),
                             .positions = job_.positions.column()});
               });
  }

 private:
  const Context& context_;
  const SegmentSort& job_;
  LodTable starts_;
  RaggedTasks tasks_;
  DeviceKernel<kernels::TakeSortedArgs> kernel_ = kernels::take_sorted(job_.x.element_size());
};

template <class Key>
class CpuSort {
 public:
  CpuSort(const Context& context, const SegmentSort& job)
      : context_(context), job_(job), write_(context, job) {}

  void run() const {
    const Threads threads(context_);
    const std::int64_t grain = grain_of(rank_.task_bytes(), sizeof(Key));
    const auto cost_before = [&](std::int64_t s) { return offsets_[s] + s; };
    const std::int64_t count = job_.sequences.entries();
    const int workers = threads.workers(cost_before(count), grain);
    // A sequence that would hold up one thread is sorted by all of them, after the others.
    const std::int64_t max_serial_rows =
        std::max<std::int64_t>(1 << 16, job_.x.count / (std::int64_t{4} * workers));
    const bool has_parallel_sorts = job_.sequences.longest > max_serial_rows;
    std::int64_t longest = has_parallel_sorts ? 0 : job_.sequences.longest;
    for (std::int64_t s = 0; has_parallel_sorts && s < count; ++s) {
      if (length(s) <= max_serial_rows) longest = std::max(longest, length(s));
    }
    const Arrays per_worker(*this, workers, std::min(std::max(longest, batch_rows), job_.x.count), longest,
                            1);
    const std::int64_t shared_rows = has_parallel_sorts ? job_.sequences.longest : 0;
    const Arrays shared(*this, has_parallel_sorts ? 1 : 0, shared_rows, shared_rows,
                        threads.workers(shared_rows, 1));

    threads.split_by_cost(count, cost_before, grain, [&](std::int64_t first, std::int64_t last, int worker) {
      for (std::int64_t s = first, next = 0; s < last; s = next) {
        const auto ends = subrange(offsets_, s + 1, last + 1);
        next = s + std::max<std::int64_t>(
                       std::ranges::upper_bound(ends, offsets_[s] + batch_rows) - ends.begin(), 1);
        if (length(s) <= max_serial_rows) sort_batch(Threads::calling(), s, next, per_worker, worker);
      }
    });
    for (std::int64_t s = 0; has_parallel_sorts && s < count; ++s) {
      if (length(s) > max_serial_rows) sort_batch(threads, s, s + 1, shared, 0);
    }
  }

 private:
  static constexpr std::int64_t batch_rows = 4096;

  /// Each worker's memory for a batch of `rows`, in which no sequence has more than `longest`.
  struct Arrays {
    Arrays(const CpuSort& owner, int workers, std::int64_t rows, std::int64_t longest, int threads)
        : keys(owner.context_, workers, (rows + rank_window) * bytes_of<Key>),
          order(owner.context_, workers, (rows + rank_window) * bytes_of<std::int32_t>),
          minima(owner.context_, longest > owner.longest_ranked_ ? workers : 0, longest / 8 * bytes_of<Key>),
          entries(owner.context_, longest > owner.longest_ranked_ ? workers : 0,
                  2 * std::min(longest, owner.candidates_) * bytes_of<sort::Entry<Key>>),
          counters(owner.context_, longest > max_ranked_rows ? workers : 0,
                   (threads << sort::max_digit_bits) * bytes_of<std::int32_t>) {}

    WorkerArrays keys, order, minima, entries, counters;
  };
  template <class T>
  static constexpr std::int64_t bytes_of = sizeof(T);

  [[nodiscard]] std::int64_t length(std::int64_t s) const { return offsets_[s + 1] - offsets_[s]; }

  void sort_batch(Threads threads, std::int64_t first, std::int64_t last, const Arrays& arrays,
                  int worker) const {
    const Rows x = job_.x.slice(offsets_[first], offsets_[last]);
    const std::span keys(reinterpret_cast<const Key*>(arrays.keys[worker]), x.count + rank_window);
    const std::span order(reinterpret_cast<std::int32_t*>(arrays.order[worker]), x.count + rank_window);
    auto* const entries = reinterpret_cast<sort::Entry<Key>*>(arrays.entries[worker]);

    threads.split(x.count, grain_of(make_keys_.task_bytes(), 2 * sizeof(Key)),
                  [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                    const auto as_one_row = [&](Rows column) {
                      return Rows{column.row(begin), column.dtype, 1, end - begin};
                    };
                    make_keys_({as_one_row(x).buffer(), as_one_row(Rows::of(keys)).buffer()},
                               {flipped_bits(job_)}, false);
                  });
    if (x.count <= batch_rows) {
      rank_({.keys = Rows::of(keys).column(),
             .offsets = Buffer(subrange(offsets_, first, last + 1)),
             .longest = longest_ranked_,
             .order = Buffer(order)});
    }
    for (std::int64_t s = first; s < last; ++s) {
      if (length(s) <= longest_ranked_) continue;
      const std::int64_t start = offsets_[s] - offsets_[first];
      if (length(s) >= candidates_) {
        sort::partial_argsort(threads, keys.subspan(start, length(s)), job_.kept.longest,
                              reinterpret_cast<Key*>(arrays.minima[worker]), entries, &order[start]);
      } else {
        sort::radix_sort(threads, keys.subspan(start, length(s)), entries,
                         reinterpret_cast<std::int32_t*>(arrays.counters[worker]), &order[start]);
      }
    }
    write_(threads, first, last, order.first(x.count));
  }

  const Context& context_;
  const SegmentSort& job_;
  ResultWriter write_;
  std::span<const std::int32_t> offsets_ = job_.sequences.offsets32;
  ElementwiseKernel make_keys_ = kernels::sort_keys(job_.x.dtype);
  Kernel<kernels::RankKeysArgs> rank_ = kernels::rank_keys(dtype_of<Key>);
  std::int64_t candidates_ = sort::candidates_for(job_.kept.longest);
  /// Comparing all the pairs is faster than selecting, up to about a quarter of `max_ranked_rows`.
  int longest_ranked_ =
      static_cast<int>(std::clamp<std::int64_t>(candidates_, max_ranked_rows / 4, max_ranked_rows));
};

void sort_on_gpu(const Context& context, const SegmentSort& job) {
  const TensorSpec column{key_dtype(job.x.dtype), Shape({job.x.count, 1})};
  const Tensor keys = TensorInternals::allocate_scratch(context, column);
  const Tensor sorted = TensorInternals::allocate_scratch(context, column);
  const Scratch<std::int32_t> order(context, job.x.count);
  map_elements(context, kernels::sort_keys(job.x.dtype),
               {.inputs = {job.x.tensor()}, .outputs = {keys}, .constants = {flipped_bits(job)}});
  gpu::sort_keys(context, Rows::of(keys), job.sequences, job.kept.longest, Rows::of(sorted), order.span());
  ResultWriter(context, job)(Threads::calling(), 0, job.sequences.entries(), order.span());
}

}  // namespace

void SegmentSort::run(const Context& context) const {
  if (values.empty()) return;
  if (is_gpu(context)) {
    sort_on_gpu(context, *this);
  } else if (key_dtype(x.dtype) == DType::int32) {
    CpuSort<std::int32_t>(context, *this).run();
  } else {
    CpuSort<std::int64_t>(context, *this).run();
  }
}

}  // namespace raglan
