#include "runtime/kernels/segment_reduce/pass.h"

#include <algorithm>
#include <array>

#include "generators/kernels/segment_reduce/block_constants.h"
#include "generators/kernels/segment_reduce/constants.h"

namespace raglan::segment_reduce {
namespace {

/// The kernels read whole vectors, and so may read on into the next row.
std::int64_t columns_read(std::int64_t columns) { return round_up(columns, column_granule); }

/// The kernels for narrow rows read `window_rows` rows at a time, and so read past the end of a segment.
/// Segments for which that would overrun `x` are read from this zero-padded copy of its last rows.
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

  /// Returns the first segment that needs the copy. A long segment does not, because only its start is read.
  static std::int64_t first_segment(Rows x, Bounds begins, Bounds ends) {
    const std::int64_t first = std::ranges::upper_bound(ends, x.count - window_rows) - ends.begin();
    return first < std::ssize(ends) && ends[first] - begins[first] > block_rows ? first + 1 : first;
  }

 private:
  std::int32_t first_row_;
  Rows tail_;
  alignas(double) std::array<std::byte, std::size_t{block_rows + 2 * window_rows} * narrow_bytes> bytes_;
};

}  // namespace

Pass::Pass(const SegmentReduce& job, const ReduceKernels& kernels, const SegmentList& segments)
    : x_(job.x),
      pad_(job.pad),
      begins_(segments.begins),
      ends_(segments.ends),
      divisor_(segments.divisor),
      out_(segments.out),
      kernel_((x_.width == 1 ? kernels.column
               : is_narrow() ? kernels.narrow
                             : kernels.wide)(job.reduction, x_.dtype, out_.values.dtype)) {}

Pass Pass::over(Rows x, Bounds begins, Bounds ends, Results out) const {
  Pass other = *this;
  other.x_ = x;
  other.begins_ = begins;
  other.ends_ = ends;
  other.out_ = out;
  return other;
}

void Pass::reduce_narrow(std::int64_t first, std::int64_t last) const {
  const std::int64_t middle = std::clamp(PaddedTail::first_segment(x_, begins_, ends_), first, last);
  reduce_panel({0, x_.width}, first, middle);
  if (middle < last) reduce(PaddedTail(x_, begins_[middle]).buffer(), {0, x_.width}, middle, last);
}

void Pass::reduce_wide(std::int64_t first, std::int64_t last) const {
  // Reading past the last row would overrun `x`, so the segment with that row uses panels that stay within
  // the row.
  const std::int64_t middle =
      std::clamp(std::ranges::lower_bound(ends_, x_.count) - ends_.begin(), first, last);
  reduce_columns(x_.width, first, middle);
  reduce_columns(x_.width / column_granule * column_granule, middle, last);
  if (x_.width % column_granule != 0) {
    reduce_panel({x_.width - column_granule, column_granule}, middle, last);
  }
}

void Pass::reduce_columns(std::int64_t columns, std::int64_t first, std::int64_t last) const {
  for (std::int64_t done = 0; done < columns; done += panel_columns) {
    const std::int64_t start = std::min(done, columns - column_granule);
    reduce_panel({start, std::min<std::int64_t>(panel_columns, columns - start)}, first, last);
  }
}

void Pass::reduce_panel(Panel panel, std::int64_t first, std::int64_t last) const {
  if (first < last) reduce(Panel{panel.first, columns_read(panel.count)}.of(x_), panel, first, last);
}

void Pass::reduce(halide_buffer_t* rows, Panel panel, std::int64_t first, std::int64_t last) const {
  const Results part = out_.slice(first, last);
  kernel_({.x = rows,
           .begins = Buffer(subrange(begins_, first, last)),
           .ends = Buffer(subrange(ends_, first, last)),
           .divisor = static_cast<int>(divisor_),
           .pad = pad_,
           .out = panel.of(part.values),
           .out_indices = part.index_buffer(panel)});
}

}  // namespace raglan::segment_reduce
