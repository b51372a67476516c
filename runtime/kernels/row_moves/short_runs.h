// Copies short runs of rows on the CPU, straight from the LoDs that describe them. This is C++ because a
// kernel needs tables of the runs, and building those takes as long as copying a column of sentences.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include "runtime/kernels/row_moves/copy_runs.h"

namespace raglan {

/// Memory that is read or written from its start to its end.
struct Cursor {
  explicit Cursor(Rows rows) : next(rows.data), end(rows.row(rows.count)) {}
  Cursor(std::byte* next, std::byte* end) : next(next), end(end) {}

  /// Appends `bytes` bytes of `from`, and advances both cursors. It may overwrite anything up to `end`, so
  /// that a short run is a few moves of a constant size.
  void append(Cursor& from, std::int64_t bytes) {
    constexpr std::int64_t most = 128;
    if (bytes <= most && end - next >= most && from.end - from.next >= most) {
      std::memcpy(next, from.next, 32);
      if (bytes > 32) std::memcpy(next + 32, from.next + 32, 32);
      if (bytes > 64) std::memcpy(next + 64, from.next + 64, 64);
    } else {
      std::copy_n(from.next, bytes, next);
    }
    from.next += bytes;
    next += bytes;
  }

  std::byte* next;
  std::byte* end;
};

/// Whether `rows`, which consist of `runs` runs, are best copied with cursors. If not, `Runs` copies them.
bool are_short_runs(const Context& context, Rows rows, std::int64_t runs);

/// Shares `entries` entries among the threads, with calls of `body(first, last)`. Entry `i` starts at row
/// `first_row(i)` of `rows`. Each thread gets only a few calls, so `body` may scan the entries before
/// `first`.
void split_entries(const Context& context, Rows rows, std::int64_t entries,
                   const std::function<std::int64_t(std::int64_t)>& first_row,
                   const std::function<void(std::int64_t, std::int64_t)>& body);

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
      Appender runs{Cursor(from), Cursor(to.slice(first_rows[first], first_rows[last])), to.row_bytes()};
      auto local = add_runs;
      local(first, last, runs);
    };
    split_entries(
        context, to, entries, [&](std::int64_t entry) { return first_rows[entry]; }, std::cref(copy_entries));
  }

 private:
  struct Appender {
    void add(std::int64_t begin, std::int64_t end) {
      Cursor run(from.next + begin * row_bytes, from.end);
      to.append(run, (end - begin) * row_bytes);
    }

    Cursor from, to;
    std::int64_t row_bytes;
  };
};

}  // namespace raglan
