// Calls the CPU's softmax kernels on segments of rows. One kernel finds the totals of each column of a
// segment: its maximum, and the scale that normalizes its exponentials. Another writes the results. For whole
// sequences of packed rows, a third does both. Three more take the whole blocks of a long `float32` column.
#pragma once

#include <algorithm>

#include "generators/kernels/segment_reduce/block_constants.h"
#include "generators/kernels/softmax/constants.h"
#include "generators/kernels/softmax/variants.h"
#include "kernels/short_softmax.h"
#include "kernels/softmax_exponentials.h"
#include "kernels/softmax_maxima.h"
#include "kernels/softmax_rescale.h"
#include "kernels/softmax_totals.h"
#include "kernels/softmax_weights.h"
#include "runtime/core/element.h"
#include "runtime/dispatch/parallel.h"
#include "runtime/dispatch/rows.h"
#include "runtime/dispatch/worker_arrays.h"

namespace raglan::softmax_passes {

using Offsets = std::span<const std::int32_t>;

inline std::span<float> floats_of(Rows column) {
  return {reinterpret_cast<float*>(column.data), static_cast<std::size_t>(column.count)};
}

/// Consecutive non-empty segments, each with a row of maxima and a row of scales.
struct Segments {
  Offsets offsets;
  Rows maxima, scales;

  [[nodiscard]] std::int64_t count() const { return maxima.count; }
  [[nodiscard]] Segments slice(std::int64_t begin, std::int64_t end) const {
    return {subrange(offsets, begin, end + 1), maxima.slice(begin, end), scales.slice(begin, end)};
  }
};

/// The kernels load and store whole vector windows, which overrun the end of a narrow row. Where that would
/// leave the tensor or a task's rows, the last segments go through a padded temporary copy.
class Passes {
 public:
  Passes(const Context& context, SoftmaxMode mode, Rows x, Rows out, int workers, std::int64_t longest)
      : mode_(mode),
        x_(x),
        out_(out),
        totals_(kernels::softmax_totals(packed_width(), x.dtype)),
        weights_(kernels::softmax_weights(mode, packed_width(), x.dtype)),
        spare_rows_(((is_packed() ? softmax_long_window : columns()) - 1) / x.width),
        copy_bytes_(spare_rows_ == 0 ? 0 : (std::min(longest, block()) + 2 * spare_rows_) * x.row_bytes()),
        copies_(context, workers, 2 * copy_bytes_),
        scratch_bytes_(
            is_packed() ? scratch_elements(std::min(x.count, block())) * size_of(compute_dtype(x.dtype)) : 0),
        scratch_(context, workers, 2 * scratch_bytes_) {}

  /// The maximum number of rows in a segment.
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
  [[nodiscard]] std::int64_t grain() const { return grain_of(weights_.task_bytes(), 2 * x_.row_bytes()); }

  void find_totals(int worker, const Segments& segments) const {
    const auto [direct, copied] = cut_at(x_.count, segments);
    const auto call = [&](const Segments& part, halide_buffer_t* rows) {
      totals_({.x = rows,
               .offsets = Buffer(part.offsets),
               .maxima = part.maxima.buffer(),
               .scales = part.scales.buffer()});
    };
    if (direct.count() > 0) call(direct, within(x_, direct));
    if (copied.count() > 0) call(copied, copy_of_x(worker, copied));
  }

  /// The kernel may overwrite rows between the last segment and `end_row`, so those rows must be written
  /// afterwards.
  void write_weights(int worker, const Segments& segments, std::int64_t end_row) const {
    write(worker, segments, end_row, [&](const Segments& part, halide_buffer_t* rows, halide_buffer_t* out) {
      weights_({.x = rows,
                .offsets = Buffer(part.offsets),
                .maxima = part.maxima.buffer(),
                .scales = part.scales.buffer(),
                .out = out});
    });
  }

  /// Whether whole blocks use `find_maxima`, `store_exponentials` and `rescale`, in place of `find_totals`
  /// and `write_weights`.
  [[nodiscard]] bool stores_exponentials() const {
    return mode_ == SoftmaxMode::softmax && x_.width == 1 && x_.dtype == DType::float32;
  }

  void find_maxima(const Segments& blocks) const {
    kernels::softmax_maxima(x_.dtype)({.x = rows_of(x_, blocks).buffer(),
                                       .offsets = Buffer(blocks.offsets),
                                       .maxima = Buffer(floats_of(blocks.maxima))});
  }

  void store_exponentials(const Segments& blocks, float maximum) const {
    const auto kernel = kernels::softmax_exponentials(x_.dtype);
    // The kernel reads its exponentials again to sum them, and one block stays in L1.
    for (std::int64_t block = 0; block < blocks.count(); ++block) {
      const Segments one = blocks.slice(block, block + 1);
      kernel({.x = rows_of(x_, one).buffer(),
              .offsets = Buffer(one.offsets),
              .maximum = maximum,
              .out = Buffer(floats_of(rows_of(out_, one))),
              .scales = Buffer(floats_of(one.scales))});
    }
  }

  void rescale(const Segments& blocks, float scale) const {
    const float* const weights = floats_of(rows_of(out_, blocks)).data();
    kernels::softmax_rescale(x_.dtype)(
        {.scale = scale, .out = Buffer::rows_of(weights, {block(), 1}, {blocks.count(), block()})});
  }

  /// Finds the totals and writes the weights, for whole sequences that have at most `block()` rows in all.
  void normalize(int worker, const Segments& sequences, std::int64_t end_row) const {
    if (!is_packed()) {
      find_totals(worker, sequences);
      write_weights(worker, sequences, end_row);
      return;
    }
    const auto kernel = kernels::short_softmax(mode_, packed_width(), x_.dtype);
    write(worker, sequences, end_row, [&](const Segments& part, halide_buffer_t* rows, halide_buffer_t* out) {
      const auto scratch = [&](int number) -> Buffer {
        return {scratch_[worker] + number * scratch_bytes_, size_of(compute_dtype(x_.dtype)),
                scratch_elements(part.offsets.back() - part.offsets.front())};
      };
      kernel({.x = rows,
              .offsets = Buffer(part.offsets),
              .gaps = scratch(0),
              .exponentials = scratch(1),
              .out = out});
    });
  }

 private:
  static Rows rows_of(Rows all, const Segments& segments) {
    return all.slice(segments.offsets.front(), segments.offsets.back());
  }

  /// Covers `segments` with calls of `call(part, x, out)`.
  void write(int worker, const Segments& segments, std::int64_t end_row, const auto& call) const {
    const auto [direct, copied] = cut_at(end_row, segments);
    if (direct.count() > 0) call(direct, within(x_, direct), within(out_, direct));
    if (copied.count() == 0) return;
    std::byte* const weights = copies_[worker] + copy_bytes_;
    call(copied, copy_of_x(worker, copied), buffer(weights, copied));
    const Rows target = rows_of(out_, copied);
    std::copy_n(weights, target.count * target.row_bytes(), target.data);
  }

  [[nodiscard]] std::int64_t scratch_elements(std::int64_t rows) const {
    return round_up(rows * x_.width, softmax_window) + softmax_window;
  }

  /// Whether the kernels read several whole rows in each vector window.
  [[nodiscard]] bool is_packed() const {
    return x_.width == 1 || (x_.dtype == DType::float32 && (x_.width == 2 || x_.width == 4 || x_.width == 8));
  }
  [[nodiscard]] NarrowRowWidth packed_width() const {
    return static_cast<NarrowRowWidth>(is_packed() ? x_.width : 0);
  }

  /// Splits `segments` into those whose windows stay before `end_row`, and the rest.
  [[nodiscard]] std::pair<Segments, Segments> cut_at(std::int64_t end_row, const Segments& segments) const {
    std::int64_t direct = segments.count();
    while (direct > 0 && segments.offsets[direct] + spare_rows_ > end_row) --direct;
    return {segments.slice(0, direct), segments.slice(direct, segments.count())};
  }

  /// `rows` points at the first segment, and `spare_rows_` more rows follow the last segment.
  [[nodiscard]] Buffer buffer(const std::byte* rows, const Segments& segments) const {
    const std::int64_t count = segments.offsets.back() - segments.offsets.front() + spare_rows_;
    if (is_packed()) return {rows, x_.element_size(), {1, 1}, {count * x_.width, 1}};
    return {rows, x_.element_size(), {columns(), 1}, {count, x_.width}};
  }
  [[nodiscard]] Buffer within(Rows all, const Segments& segments) const {
    return buffer(all.row(segments.offsets.front()), segments);
  }

  [[nodiscard]] Buffer copy_of_x(int worker, const Segments& segments) const {
    const Rows rows = rows_of(x_, segments);
    std::fill_n(std::copy_n(rows.data, rows.count * rows.row_bytes(), copies_[worker]),
                spare_rows_ * rows.row_bytes(), std::byte());
    return buffer(copies_[worker], segments);
  }

  SoftmaxMode mode_;
  Rows x_, out_;
  decltype(kernels::softmax_totals({}, {})) totals_;
  decltype(kernels::softmax_weights({}, {}, {})) weights_;
  std::int64_t spare_rows_, copy_bytes_;
  WorkerArrays copies_;
  std::int64_t scratch_bytes_;
  WorkerArrays scratch_;
};

}  // namespace raglan::softmax_passes
