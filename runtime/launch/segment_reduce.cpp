// Three passes: the short sequences, the blocks of the long ones, and the folding of those blocks. Each is
// shared among threads by rows, and none depends on where the shares are cut.
#include "runtime/launch/segment_reduce.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "kernels/fold_blocks.h"
#include "kernels/reduce_column.h"
#include "kernels/reduce_narrow.h"
#include "kernels/reduce_wide.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/element.h"
#include "runtime/core/memory.h"
#include "runtime/gpu/operations.h"
#include "runtime/launch/copy.h"

namespace raglan {
namespace {

using Table = std::span<std::int32_t>;
using Bounds = std::span<const std::int32_t>;

/// A long sequence has more than one block's rows, so each of its blocks stands for at least half as many.
std::int64_t most_blocks(std::int64_t rows) { return 2 * (rows / block_rows + 1); }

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

/// The first long sequence from `s` on, or the number of sequences.
std::size_t next_long(Bounds offsets, std::size_t s) {
  // Most sequences of skewed data are so short that a group of them has no room for a long one.
  constexpr std::size_t group = 16;
  while (s + 1 < offsets.size()) {
    while (s + group + 1 < offsets.size() && offsets[s + group] - offsets[s] <= block_rows) s += group;
    for (const std::size_t last = std::min(s + group, offsets.size() - 1); s < last; ++s) {
      if (offsets[s + 1] - offsets[s] > block_rows) return s;
    }
  }
  return s;
}

/// The long sequences, cut into blocks.
struct Blocks {
  Blocks(const SegmentReduce& job, std::byte* scratch) {
    const std::int64_t capacity = most_blocks(job.x.count);
    auto* const values = scratch;
    auto* next = reinterpret_cast<std::int32_t*>(values + capacity * job.x.width * sizeof(double));
    const auto take = [&](std::int64_t count) { return Table(std::exchange(next, next + count), count); };
    for (Table* table : {&begins, &ends, &first_blocks, &lengths, &sequences}) *table = take(capacity);

    const Bounds offsets = job.sequences.offsets32;
    std::int32_t block_count = 0;
    std::size_t long_count = 0;
    for (std::size_t s = next_long(offsets, 0); s + 1 < offsets.size(); s = next_long(offsets, s + 1)) {
      const std::int32_t end = offsets[s + 1];
      first_blocks[long_count] = block_count;
      lengths[long_count] = end - offsets[s];
      sequences[long_count++] = static_cast<std::int32_t>(s);
      for (std::int32_t row = offsets[s]; row < end; ++block_count) {
        begins[block_count] = row;
        ends[block_count] = row += std::min(block_rows, end - row);
      }
    }
    for (Table* table : {&begins, &ends}) *table = table->first(block_count);
    for (Table* table : {&first_blocks, &lengths, &sequences}) *table = table->first(long_count);
    const DType dtype = job.reduction == Reduction::sum ? computed_in(job.x.dtype) : job.x.dtype;
    results = {{values, dtype, block_count, job.x.width}, job.out_index != nullptr ? next : nullptr};
  }

  Table begins, ends;
  Table first_blocks, lengths, sequences;
  Results results{};
};

/// The kernels read whole vectors, and so may read on into the next row.
std::int64_t columns_read(std::int64_t columns) {
  return (columns + column_granule - 1) / column_granule * column_granule;
}

/// Windows of narrow rows pass a segment's end. Where that would pass the end of `x`, they read this copy.
class PaddedTail {
 public:
  PaddedTail(Rows x, std::int32_t first_row) : first_row_(first_row), tail_(x.from(first_row)) {
    std::fill_n(std::copy_n(tail_.data, tail_.count * x.row_bytes(), bytes_.data()),
                window_rows * x.row_bytes(), std::byte());
  }

  [[nodiscard]] Buffer buffer() const {
    return {bytes_.data(),
            tail_.element_size(),
            {columns_read(tail_.width), 1},
            {tail_.count + window_rows, tail_.width, first_row_}};
  }

  /// The first of the segments that need it. A long one is read only at its start.
  static std::int64_t first_segment(Rows x, Bounds begins, Bounds ends) {
    const std::int64_t first = std::ranges::upper_bound(ends, x.count - window_rows) - ends.begin();
    return first < std::ssize(ends) && ends[first] - begins[first] > block_rows ? first + 1 : first;
  }

 private:
  std::int32_t first_row_;
  Rows tail_;
  alignas(double) std::array<std::byte, std::size_t{block_rows + 2 * window_rows} * narrow_bytes> bytes_;
};

/// One pass over segments of at most `block_rows` rows.
class Pass {
 public:
  Pass(const SegmentReduce& job, Bounds begins, Bounds ends, Divisor divisor, Results out)
      : x_(job.x),
        pad_(job.pad),
        begins_(begins),
        ends_(ends),
        divisor_(divisor),
        out_(out),
        kernel_((x_.width == 1 ? kernels::reduce_column
                 : is_narrow() ? kernels::reduce_narrow
                               : kernels::reduce_wide)(job.reduction, x_.dtype, out.values.dtype)) {}

  /// `cost_before(s)` is the rows read and written for the segments before `s`.
  void run(Threads threads, const auto& cost_before) const {
    const auto segments = std::views::iota(0, static_cast<std::int32_t>(ends_.size()));
    threads.split(cost_before(std::ssize(ends_)), grain_of(kernel_.task_bytes(), x_.row_bytes()),
                  [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                    const std::int64_t first = *std::ranges::lower_bound(segments, begin, {}, cost_before);
                    const std::int64_t last = *std::ranges::lower_bound(segments, end, {}, cost_before);
                    is_narrow() ? reduce_narrow(first, last) : reduce_wide(first, last);
                  });
  }

 private:
  [[nodiscard]] bool is_narrow() const {
    return x_.width <= narrow_columns && x_.row_bytes() <= narrow_bytes;
  }

  void reduce_narrow(std::int64_t first, std::int64_t last) const {
    const std::int64_t middle = std::clamp(PaddedTail::first_segment(x_, begins_, ends_), first, last);
    reduce_panel({0, x_.width}, first, middle);
    if (middle < last) reduce(PaddedTail(x_, begins_[middle]).buffer(), {0, x_.width}, middle, last);
  }

  void reduce_wide(std::int64_t first, std::int64_t last) const {
    // Nothing follows the last row, so its segment takes panels that end with the row.
    const std::int64_t middle =
        std::clamp(std::ranges::lower_bound(ends_, x_.count) - ends_.begin(), first, last);
    reduce_columns(x_.width, first, middle);
    reduce_columns(x_.width / column_granule * column_granule, middle, last);
    if (x_.width % column_granule != 0) {
      reduce_panel({x_.width - column_granule, column_granule}, middle, last);
    }
  }

  void reduce_columns(std::int64_t columns, std::int64_t first, std::int64_t last) const {
    for (std::int64_t done = 0; done < columns; done += panel_columns) {
      const std::int64_t start = std::min(done, columns - column_granule);
      reduce_panel({start, std::min<std::int64_t>(panel_columns, columns - start)}, first, last);
    }
  }

  void reduce_panel(Panel panel, std::int64_t first, std::int64_t last) const {
    if (first < last) reduce(Panel{panel.first, columns_read(panel.count)}.of(x_), panel, first, last);
  }

  void reduce(halide_buffer_t* rows, Panel panel, std::int64_t first, std::int64_t last) const {
    const Results part = out_.slice(first, last);
    kernel_(rows, Buffer(part_of(begins_, first, last)), Buffer(part_of(ends_, first, last)),
            static_cast<int>(divisor_), pad_, panel.of(part.values), part.index_buffer(panel));
  }

  Rows x_;
  std::uint64_t pad_;
  Bounds begins_, ends_;
  Divisor divisor_;
  Results out_;
  decltype(kernels::reduce_wide({}, {}, {})) kernel_;
};

void fold_blocks(Threads threads, const SegmentReduce& job, const Blocks& blocks) {
  const auto fold = kernels::fold_blocks(job.reduction, job.out.dtype);
  const Results out{job.out, job.out_index};
  const std::int64_t count = std::ssize(blocks.sequences);
  const std::int64_t bytes_each = blocks.results.values.count / count * blocks.results.values.row_bytes();
  threads.split(
      count, grain_of(fold.task_bytes(), bytes_each), [&](std::int64_t begin, std::int64_t end, int) {
        fold(blocks.results.values.buffer(), blocks.results.index_buffer(),
             Buffer(part_of(blocks.first_blocks, begin, end)), Buffer(part_of(blocks.lengths, begin, end)),
             Buffer(part_of(blocks.sequences, begin, end)), static_cast<int>(job.divisor),
             out.values.buffer(), out.index_buffer());
      });
}

std::int64_t scratch_bytes(std::int64_t rows, std::int64_t width, std::int64_t longest) {
  // For each block: a row of values, a row of indices, and an entry in each of five tables.
  constexpr std::int64_t element_bytes = sizeof(double) + sizeof(std::int32_t);
  constexpr std::int64_t table_bytes = 5 * sizeof(std::int32_t);
  return longest <= block_rows ? 0 : most_blocks(rows) * (width * element_bytes + table_bytes);
}

}  // namespace

void SegmentReduce::run(const Context& context) const {
  if (out.empty()) return;
  if (is_gpu(context)) {
    gpu::reduce_segments(context, *this);
    return;
  }
  const Threads threads = context;
  const Bounds offsets = sequences.offsets32;
  const Scratch<std::byte> scratch(context, scratch_bytes(x.count, x.width, sequences.longest));
  // The kernels read some row even for an empty sequence.
  if (x.count == 0) {
    fill_elements(context, pad, out.tensor());
    if (out_index != nullptr) std::fill_n(out_index, out.count * out.width, -1);
    return;
  }
  Pass(*this, offsets.first(out.count), offsets.subspan(1), divisor, {out, out_index})
      .run(threads, [&](std::int64_t s) { return offsets[s] + s; });
  if (sequences.longest <= block_rows) return;

  const Blocks blocks(*this, scratch.data());
  if (blocks.sequences.empty()) return;
  Pass(*this, blocks.begins, blocks.ends, Divisor::one, blocks.results).run(threads, [](std::int64_t block) {
    return block * block_rows;
  });
  fold_blocks(threads, *this, blocks);
}

}  // namespace raglan
