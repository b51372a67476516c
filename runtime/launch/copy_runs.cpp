#include "runtime/launch/copy_runs.h"

#include <algorithm>

#include "kernels/copy_runs.h"
#include "runtime/launch/streamed_copy.h"

namespace raglan {

void Runs::copy(Threads threads, Rows from, const Table& sources, Rows to, const Table& targets) const {
  if (count_ == 0 || to.empty()) return;
  const auto kernel = kernels::copy_runs(to.element_size());
  const std::span<const std::int32_t> positions = packed_.span().first(count_ + 1);
  const std::int64_t grain = grain_of(kernel.task_bytes(), 2 * to.row_bytes());

  const auto run_of = [&](std::int64_t row) {
    return std::ranges::upper_bound(positions, row) - positions.begin() - 1;
  };

  const auto copy_rows = [&](std::int64_t begin, std::int64_t end) {
    const std::int64_t first = run_of(begin);
    const std::int64_t last = std::ranges::lower_bound(positions, end) - positions.begin();
    const auto stretches = [&](Rows rows) -> Buffer {
      return {rows.data, rows.element_size(), {(end - begin) * rows.width, 1}, {rows.count, rows.width}};
    };
    kernel(stretches(from), Buffer(part_of(sources.span(), first, last)),
           Buffer(part_of(targets.span(), first, last)), Buffer(part_of(positions, first, last + 1)),
           static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end), stretches(to));
  };
  const auto stream_rows = [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    StreamedCopy copy;
    for (std::int64_t run = run_of(begin); begin < end; begin = positions[++run]) {
      const std::int64_t skipped = begin - positions[run];
      const std::int64_t rows = std::min<std::int64_t>(positions[run + 1], end) - begin;
      copy.add(from.row(sources[run] + skipped), to.row(targets[run] + skipped), rows * to.row_bytes());
    }
  };
  if (StreamedCopy::suits(kernel, to, count_)) {
    threads.split(positions.back(), grain, stream_rows);
    return;
  }
  // One call takes no more than a task, so that a stretch's elements can be counted in 32 bits.
  threads.split(positions.back(), grain, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    for (; begin < end; begin += grain) copy_rows(begin, std::min(begin + grain, end));
  });
}

}  // namespace raglan
