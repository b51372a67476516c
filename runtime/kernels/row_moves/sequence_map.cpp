#include "runtime/kernels/row_moves/sequence_map.h"

#include <algorithm>

#include "generators/kernels/row_moves/constants.h"
#include "generators/kernels/row_moves/variants.h"
#include "kernels/map_sequences.h"
#include "kernels/map_sequences_column.h"
#include "runtime/dispatch/launch.h"
#include "runtime/dispatch/streamed_copy.h"

namespace raglan {
namespace {

/// Runs a sequence map on the CPU. Each method that takes `begin` and `end` writes rows `begin..end-1` of
/// `out`.
class SequenceMapper {
 public:
  SequenceMapper(SequenceMap map, Rows x, const LodLevel& sequences, Rows out, std::uint64_t filler)
      : map_(map),
        x_(x),
        out_(out),
        offsets_(sequences.offsets32),
        filler_(filler),
        kernel_(kernels::map_sequences(out.element_size(), map)) {}

  void run(const Context& context) const {
    if (map_ == SequenceMap::windows) {
      write_windows(context);
      return;
    }
    const bool streamed = StreamedCopy::is_worthwhile(kernel_, out_, out_.count);
    share(context, [&](std::int64_t begin, std::int64_t end) {
      if (streamed && map_ == SequenceMap::repeated) {
        stream_repeats(begin, end);
      } else if (streamed) {
        stream_reversed(begin, end);
      } else if (out_.width == 1) {
        write_column(begin, end);
      } else {
        write(kernel_, x_.buffer(), begin, end);
      }
    });
  }

 private:
  using Code = decltype(kernels::map_sequences(1, {}));

  void share(Threads threads, const auto& write_rows) const {
    threads.split(out_.count, grain_of(kernel_.task_bytes(), 2 * out_.row_bytes()),
                  [&](std::int64_t begin, std::int64_t end, int /*worker*/) { write_rows(begin, end); });
  }

  [[nodiscard]] std::int64_t sequence_of(std::int64_t row) const {
    return std::ranges::upper_bound(offsets_, row) - offsets_.begin() - 1;
  }

  void write(const Code& kernel, halide_buffer_t* x, std::int64_t begin, std::int64_t end) const {
    if (begin >= end) return;
    kernel({.x = x,
            .offsets = Buffer(offsets_, sequence_of(begin), sequence_of(end - 1) + 2),
            .filler = filler_,
            .begin = static_cast<int>(begin),
            .end = static_cast<int>(end),
            .out = out_.buffer()});
  }

  void write_column(std::int64_t begin, std::int64_t end) const {
    // The column kernel writes whole windows, so it stops one window early and the general kernel writes the
    // rest.
    const auto rewrite_window_before = [&](std::int64_t row) {
      write(kernel_, x_.buffer(), std::max(begin, row - sequence_map_window), std::min(end, row));
    };
    write(kernels::map_sequences_column(out_.element_size(), map_), x_.buffer(), begin,
          end - sequence_map_window);
    rewrite_window_before(end);
    if (map_ != SequenceMap::reversed || end - begin <= sequence_map_window) return;
    // The column kernel cannot load a window that starts before `x`, so the output rows that come from the
    // first few rows of `x` are wrong, and are written again.
    rewrite_window_before(sequence_map_window);
    rewrite_window_before(offsets_[sequence_of(sequence_map_window - 1) + 1]);
  }

  /// A repeated row stays in L1, so there is nothing to prefetch.
  void stream_repeats(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t row = begin, s = sequence_of(begin); row < end; ++row) {
      while (offsets_[s + 1] <= row) ++s;
      copy_nontemporal(x_.row(s), out_.row(row), out_.row_bytes());
    }
    store_fence();
  }

  void stream_reversed(std::int64_t begin, std::int64_t end) const {
    // Reading in ascending order is faster, and the order of non-temporal stores does not matter as long as
    // they fill whole cache lines.
    const bool reads_forward = out_.row_bytes() % cache_line == 0;
    StreamedCopy copy;
    for (std::int64_t row = begin, s = sequence_of(begin); row < end; ++row) {
      while (offsets_[s + 1] <= row) ++s;
      const std::int64_t source = offsets_[s] + (offsets_[s + 1] - 1 - row);
      const auto [from, to] = reads_forward ? std::pair(row, source) : std::pair(source, row);
      copy.add(x_.row(from), out_.row(to), out_.row_bytes());
    }
  }

  /// The kernel reads whole windows, so windows that would overrun `x` are read from a padded copy of its
  /// tail.
  void write_windows(const Context& context) const {
    const std::int64_t tail_start = std::max<std::int64_t>(0, x_.count - out_.width + 1);
    const Rows tail = x_.from(tail_start);
    const Scratch<std::byte> copy(context, (tail.count + out_.width) * x_.element_size());
    std::copy_n(tail.data, tail.count * x_.element_size(), copy.data());
    const auto windows = [&](const std::byte* data, std::int64_t first) -> Buffer {
      return {data, x_.element_size(), {out_.width, 1}, {x_.count - first, 1, first}};
    };
    share(context, [&](std::int64_t begin, std::int64_t end) {
      write(kernel_, windows(x_.data, 0), begin, std::min(end, tail_start));
      write(kernel_, windows(copy.data(), tail_start), std::max(begin, tail_start), end);
    });
  }

  SequenceMap map_;
  Rows x_, out_;
  std::span<const std::int32_t> offsets_;
  std::uint64_t filler_;
  Code kernel_;
};

}  // namespace

void map_sequences(const Context& context, SequenceMap map, Rows x, const LodLevel& sequences, Rows out,
                   std::uint64_t filler) {
  if (out.empty()) return;
  if (is_gpu(context)) {
    gpu::map_sequences(context, map, x, sequences, out, filler);
  } else {
    SequenceMapper(map, x, sequences, out, filler).run(context);
  }
}

}  // namespace raglan
