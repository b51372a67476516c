// Copies short runs of rows on the CPU, straight from the LoDs that describe them. This is C++ because a
// kernel needs tables of the runs, and building those takes as long as copying a column of sentences.
#pragma once

#include <algorithm>
#include <functional>

#include "runtime/dispatch/cpu_features.h"
#include "runtime/kernels/row_moves/copy_runs.h"

namespace raglan {

/// Memory that is read or written from its start to its end.
struct Cursor {
  static constexpr std::int64_t vector_bytes = 32;

  explicit Cursor(Rows rows) : next(rows.data), end(rows.row(rows.count)) {}
  Cursor(std::byte* next, std::byte* end) : next(next), end(end) {}

  /// Appends `bytes` bytes of `from`, and advances both cursors. It may overwrite anything up to `end`, so
  /// that a short run is a few whole vectors. In skewed data most runs fit in one step.
  void append(Cursor& from, std::int64_t bytes) {
    constexpr std::int64_t most = 512;
    constexpr std::int64_t step = 2 * vector_bytes;
    if (bytes <= most && bytes + step <= std::min(end - next, from.end - from.next)) {
      std::int64_t done = 0;
      do {
        copy_vector(from.next + done, next + done);
        copy_vector(from.next + done + vector_bytes, next + done + vector_bytes);
      } while ((done += step) < bytes);
    } else {
      std::copy_n(from.next, bytes, next);
    }
    from.next += bytes;
    next += bytes;
  }

  std::byte* next;
  std::byte* end;

 private:
  /// GCC splits a `memcpy` of 32 bytes into two moves, even with AVX2.
  static void copy_vector(const std::byte* from, std::byte* to) {
    using Vector [[gnu::vector_size(vector_bytes), gnu::aligned(1), gnu::may_alias]] = char;
    *reinterpret_cast<Vector*>(to) = *reinterpret_cast<const Vector*>(from);
  }
};

/// Fills `to` with runs of the rows of `from`, each of which it copies as soon as it is added.
class RunAppender {
 public:
  RunAppender(Rows from, Rows to) : from_(from), to_(to), row_bytes_(to.row_bytes()) {}

  void add(std::int64_t begin, std::int64_t end) {
    Cursor run(from_.next + begin * row_bytes_, from_.end);
    to_.append(run, (end - begin) * row_bytes_);
  }

 private:
  Cursor from_, to_;
  std::int64_t row_bytes_;
};

/// Whether `rows`, which consist of `runs` runs, are best copied with cursors. If not, `Runs` copies them.
bool are_short_runs(const Context& context, Rows rows, std::int64_t runs);

/// The part of `split_entries` that is no template.
void split_entries_impl(const Context& context, Rows rows, std::int64_t entries,
                        const std::function<std::int64_t(std::int64_t)>& first_row,
                        const std::function<void(std::int64_t, std::int64_t)>& body);

/// Shares `entries` entries among the threads, with calls of `body(first, last)`. Entry `i` starts at row
/// `first_row(i)` of `rows`. Each thread gets only a few calls, so `body` may scan the entries before
/// `first`.
void split_entries(const Context& context, Rows rows, std::int64_t entries, const auto& first_row,
                   const auto& body) {
  split_entries_impl(context, rows, entries, std::cref(first_row),
                     [&body](std::int64_t first, std::int64_t last) {
                       cpu::with_avx2_if_available([&] { body(first, last); });
                     });
}

/// The entries of a result's LoD level, each of which is one run of rows of the input.
struct GatheredRuns {
  const Lod& lod;
  int level;
  const LodLevel* built_from = nullptr;  ///< As for `Runs`.

  /// `add_runs(first, last, runs)` calls `runs.add(begin, end)` with the rows of `from` that each of the
  /// entries `first..last-1` is a copy of. It should capture by value, so that its loop runs in registers.
  void copy(const Context& context, Rows from, Rows to, const auto& add_runs) const {
    const std::int64_t entries = level_of(lod, level).entries();
    if (!are_short_runs(context, to, entries)) {
      Runs runs(context, entries, built_from);
      add_runs(0, entries, runs);
      runs.gather(from, to);
      return;
    }
    const FirstRows first_rows(lod, level);
    const auto copy_entries = [&](std::int64_t first, std::int64_t last) {
      RunAppender runs(from, to.slice(first_rows[first], first_rows[last]));
      auto local = add_runs;
      local(first, last, runs);
    };
    split_entries(context, to, entries, [&](std::int64_t entry) { return first_rows[entry]; }, copy_entries);
  }
};

}  // namespace raglan
