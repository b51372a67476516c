// Short sequences go through both kernels a batch at a time, which stays in cache. A long one is cut into
// blocks, whose totals are joined in between. Nothing depends on where the batches or the threads' shares are
// cut.
#include "host/sequence_softmax.h"

#include <algorithm>
#include <cmath>

#include "kernels/softmax_totals.h"
#include "kernels/softmax_weights.h"
#include "runtime/core/element.h"
#include "runtime/core/memory.h"
#include "runtime/launch/constants.h"
#include "runtime/launch/parallel.h"
#include "runtime/launch/rows.h"

namespace raglan::ops {
namespace {

constexpr std::int64_t batch_elements = 4096;
constexpr std::int64_t blocks_at_once = 64;
/// A sequence of more elements than this is itself shared among the threads.
constexpr std::int64_t shared_elements = 1 << 17;

using Offsets = std::span<const std::int32_t>;

/// An array for each worker, each on cache lines of its own.
class WorkerArrays {
 public:
  WorkerArrays(const Context& context, int workers, std::int64_t bytes)
      : stride_((bytes + 63) / 64 * 64), all_(context, workers * stride_) {}

  std::byte* operator[](int worker) const { return all_.data() + worker * stride_; }

 private:
  std::int64_t stride_;
  Scratch<std::byte> all_;
};

/// Consecutive segments, none of them empty, with a row of totals for each.
struct Segments {
  Offsets offsets;
  Rows peaks, scales;

  [[nodiscard]] std::int64_t count() const { return peaks.count; }
  [[nodiscard]] Segments slice(std::int64_t begin, std::int64_t end) const {
    return {part_of(offsets, begin, end + 1), peaks.slice(begin, end), scales.slice(begin, end)};
  }
};

/// Gives each block the totals of the whole sequence.
template <class T>
void join_totals(const Segments& blocks, std::int64_t width) {
  auto* const peaks = reinterpret_cast<T*>(blocks.peaks.data);
  auto* const scales = reinterpret_cast<T*>(blocks.scales.data);
  const std::int64_t stride = blocks.peaks.width;
  const std::int64_t end = blocks.count() * stride;
  for (std::int64_t column = 0; column < width; ++column) {
    T peak = peaks[column];
    for (std::int64_t at = column; at < end; at += stride) peak = std::max(peak, peaks[at]);
    double sum = 0;
    for (std::int64_t at = column; at < end; at += stride) sum += std::exp(peaks[at] - peak) / scales[at];
    for (std::int64_t at = column; at < end; at += stride) {
      std::tie(peaks[at], scales[at]) = std::pair(peak, static_cast<T>(1 / sum));
    }
  }
}

/// Calls the kernels. Their windows pass the end of a narrow row, so the last segments go through a copy.
class Passes {
 public:
  Passes(const Context& context, Rows x, Rows out, int workers, std::int64_t longest, Windows wanted)
      : x_(x),
        out_(out),
        windows_(is_packed() && x.dtype == DType::float32 ? wanted : Windows::one),
        totals_(kernels::softmax_totals(packed_width(), windows_, x.dtype)),
        weights_(kernels::softmax_weights(packed_width(), windows_, x.dtype)),
        spare_rows_(((is_packed() ? softmax_window * static_cast<std::int64_t>(windows_) : columns()) - 1) /
                    x.width),
        copy_bytes_(spare_rows_ == 0 ? 0 : (std::min(longest, block()) + 2 * spare_rows_) * x.row_bytes()),
        copies_(context, workers, 2 * copy_bytes_) {}

  /// The most rows in a segment.
  [[nodiscard]] std::int64_t block() const {
    return is_packed() ? softmax_packed_block / x_.width : block_rows;
  }
  /// The width that the kernels see.
  [[nodiscard]] std::int64_t columns() const {
    constexpr int half = softmax_window / 2;
    return is_packed()        ? x_.width
           : x_.width <= half ? half
                              : std::max<std::int64_t>(x_.width, softmax_window);
  }
  [[nodiscard]] std::int64_t grain() const { return grain_of(weights_.task_bytes, 2 * x_.row_bytes()); }

  void find_totals(int worker, const Segments& segments) const {
    const auto [clear, last] = cut_at(x_.count, segments);
    const auto call = [&](const Segments& part, halide_buffer_t* rows) {
      totals_(rows, Buffer(part.offsets), part.peaks.buffer(), part.scales.buffer());
    };
    if (clear.count() > 0) call(clear, within(x_, clear));
    if (last.count() > 0) call(last, copy_of_x(worker, last));
  }

  /// The rows from the last segment's end up to `end_row` must be written later.
  void write_weights(int worker, const Segments& segments, std::int64_t end_row) const {
    const auto [clear, last] = cut_at(end_row, segments);
    const auto call = [&](const Segments& part, halide_buffer_t* rows, halide_buffer_t* out) {
      weights_(rows, Buffer(part.offsets), part.peaks.buffer(), part.scales.buffer(), out);
    };
    if (clear.count() > 0) call(clear, within(x_, clear), within(out_, clear));
    if (last.count() == 0) return;
    std::byte* const weights = copies_[worker] + copy_bytes_;
    call(last, copy_of_x(worker, last), buffer(weights, last));
    const Rows target = out_.slice(last.offsets.front(), last.offsets.back());
    std::copy_n(weights, target.count * target.row_bytes(), target.data);
  }

 private:
  [[nodiscard]] bool is_packed() const {
    return x_.width == 1 || (x_.dtype == DType::float32 && (x_.width == 2 || x_.width == 4 || x_.width == 8));
  }
  [[nodiscard]] PackedWidth packed_width() const {
    return static_cast<PackedWidth>(is_packed() ? x_.width : 0);
  }

  /// The segments whose windows end by `end_row`, and the rest.
  [[nodiscard]] std::pair<Segments, Segments> cut_at(std::int64_t end_row, const Segments& segments) const {
    std::int64_t clear = segments.count();
    while (clear > 0 && segments.offsets[clear] + spare_rows_ > end_row) --clear;
    return {segments.slice(0, clear), segments.slice(clear, segments.count())};
  }

  /// `rows` starts at the first segment, and has spare rows after the last.
  [[nodiscard]] Buffer buffer(const std::byte* rows, const Segments& segments) const {
    const std::int64_t count = segments.offsets.back() - segments.offsets.front() + spare_rows_;
    if (is_packed()) return {rows, x_.element_size(), {1, 1}, {count * x_.width, 1}};
    return {rows, x_.element_size(), {columns(), 1}, {count, x_.width}};
  }
  [[nodiscard]] Buffer within(Rows all, const Segments& segments) const {
    return buffer(all.row(segments.offsets.front()), segments);
  }

  [[nodiscard]] Buffer copy_of_x(int worker, const Segments& segments) const {
    const Rows rows = x_.slice(segments.offsets.front(), segments.offsets.back());
    std::fill_n(std::copy_n(rows.data, rows.count * rows.row_bytes(), copies_[worker]),
                spare_rows_ * rows.row_bytes(), std::byte());
    return buffer(copies_[worker], segments);
  }

  Rows x_, out_;
  Windows windows_;
  decltype(kernels::softmax_totals({}, Windows::one, {})) totals_;
  decltype(kernels::softmax_weights({}, Windows::one, {})) weights_;
  std::int64_t spare_rows_, copy_bytes_;
  WorkerArrays copies_;
};

class Softmax {
 public:
  /// Has room for `workers` at once, with no sequence above `longest` rows.
  Softmax(const Context& context, const Passes& passes, const Passes& long_passes, Rows x, int workers,
          std::int64_t longest)
      : passes_(passes),
        long_passes_(long_passes),
        width_(x.width),
        wide_(computed_in(x.dtype)),
        longest_(longest),
        batch_rows_(std::clamp<std::int64_t>(batch_elements / x.width, 1, std::min(passes.block(), x.count))),
        capacity_(std::max(batch_rows_, longest / passes.block() + 1)),
        offsets_(context, workers, (capacity_ + 2) * size_of(DType::int32)),
        totals_(context, workers, 2 * capacity_ * passes.columns() * size_of(wide_)) {}

  /// Normalises the sequences that `offsets` bound, except those above `longest` rows, which must be done
  /// later.
  void run(int worker, Offsets offsets) const {
    auto* const batch = reinterpret_cast<std::int32_t*>(offsets_[worker]);
    for (std::size_t s = 0; s + 1 < offsets.size();) {
      batch[0] = offsets[s];
      // Half of the sequences of a graph are empty, so they are dropped without a branch.
      std::int64_t count = 0;
      do {
        batch[count + 1] = offsets[s + 1];
        count += offsets[s + 1] != offsets[s] ? 1 : 0;
        ++s;
      } while (s + 1 < offsets.size() && offsets[s + 1] - batch[0] <= batch_rows_);

      const std::int64_t rows = batch[count] - batch[0];
      if (rows == 0) continue;
      if (rows <= passes_.block()) {
        passes_.find_totals(worker, segments(worker, count));
        passes_.write_weights(worker, segments(worker, count), offsets.back());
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
    const std::int64_t grain = 4 * (passes_.grain() / passes_.block() + 1);
    // A kernel counts elements in 32 bits, so even one thread takes the blocks a few at a time.
    const auto for_each_share = [&](const auto& pass) {
      threads.split(count, grain, [&](std::int64_t first, std::int64_t last, int helper) {
        for (; first < last; first += blocks_at_once) {
          pass(worker + helper, blocks.slice(first, std::min(first + blocks_at_once, last)), cuts[last]);
        }
      });
    };
    for_each_share([&](int helper, const Segments& part, std::int64_t /*end_row*/) {
      long_passes_.find_totals(helper, part);
    });
    (wide_ == DType::float32 ? join_totals<float> : join_totals<double>)(blocks, width_);
    for_each_share([&](int helper, const Segments& part, std::int64_t end_row) {
      long_passes_.write_weights(helper, part, end_row);
    });
  }

 private:
  [[nodiscard]] Segments segments(int worker, std::int64_t count) const {
    const Rows totals{totals_[worker], wide_, 2 * count, passes_.columns()};
    return {Offsets(reinterpret_cast<std::int32_t*>(offsets_[worker]), count + 1), totals.slice(0, count),
            totals.from(count)};
  }

  const Passes& passes_;
  const Passes& long_passes_;
  std::int64_t width_;
  DType wide_;
  std::int64_t longest_, batch_rows_, capacity_;
  WorkerArrays offsets_, totals_;
};

}  // namespace

TensorSpec plan(const SequenceSoftmaxArgs& args) { return args.x.spec(); }

void run(const Context& context, const SequenceSoftmaxArgs& args, const Tensor& out) {
  const Rows x = Rows::of(args.x);
  if (x.empty()) return;
  const LodLevel& sequences = last_level(args.x.lod());
  const Offsets offsets = sequences.offsets32;
  const Threads threads = context;
  const int workers = threads.workers(x.count, 1);
  const Passes passes(context, x, Rows::of(out), workers, sequences.longest, Windows::one);
  const Passes long_passes(context, x, Rows::of(out), sequences.longest > passes.block() ? workers : 0,
                           sequences.longest, Windows::four);
  const std::int64_t unshared_rows =
      std::min(sequences.longest, std::max(passes.block(), shared_elements / x.width));
  const Softmax unshared(context, passes, long_passes, x, threads.workers(x.count, passes.grain()),
                         unshared_rows);
  const Softmax shared(context, passes, long_passes, x, sequences.longest > unshared_rows ? 1 : 0,
                       sequences.longest);

  // A task takes the sequences that start in its rows.
  threads.split(x.count, passes.grain(), [&](std::int64_t begin, std::int64_t end, int worker) {
    unshared.run(worker,
                 {std::ranges::lower_bound(offsets, begin), std::ranges::lower_bound(offsets, end) + 1});
  });
  for (std::int64_t s = 0; sequences.longest > unshared_rows && s < sequences.entries(); ++s) {
    if (sequences.length(s) > unshared_rows) shared.run_long(threads, 0, offsets[s], offsets[s + 1]);
  }
}

}  // namespace raglan::ops
