#include "runtime/kernels/row_moves/short_runs.h"

#include <algorithm>
#include <ranges>

#include "kernels/copy_runs.h"
#include "runtime/dispatch/parallel.h"
#include "runtime/dispatch/streamed_copy.h"

namespace raglan {

bool are_short_runs(const Context& context, Rows rows, std::int64_t runs) {
  // Runs of one row are left to the kernel that gathers rows.
  if (is_gpu(context) || rows.empty() || rows.count == runs) return false;
  const auto kernel = kernels::copy_runs(rows.element_size());
  // No run is split between threads, so a task must hold several.
  constexpr std::int64_t runs_in_task = 8;
  return !StreamedCopy::is_worthwhile(kernel, rows, runs) &&
         rows.count * rows.row_bytes() / runs <= kernel.task_bytes() / runs_in_task;
}

void split_entries_impl(const Context& context, Rows rows, std::int64_t entries,
                        const std::function<std::int64_t(std::int64_t)>& first_row,
                        const std::function<void(std::int64_t, std::int64_t)>& body) {
  constexpr std::int64_t tasks_each = 4;
  const Threads threads = context;
  const std::int64_t least =
      grain_of(kernels::copy_runs(rows.element_size()).task_bytes(), 2 * rows.row_bytes());
  const std::int64_t grain = std::max(least, rows.count / (tasks_each * threads.workers(rows.count, least)));
  const auto first_from = [&](std::int64_t row) {
    return *std::ranges::lower_bound(std::views::iota(std::int64_t{0}, entries), row, {},
                                     std::cref(first_row));
  };
  threads.split(rows.count, grain, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    body(begin == 0 ? 0 : first_from(begin), end == rows.count ? entries : first_from(end));
  });
}

}  // namespace raglan
