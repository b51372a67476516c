#include "runtime/dispatch/parallel.h"

#include <array>
#include <atomic>

namespace raglan {
namespace {

/// Where part `index` starts, when `total` is cut into `parts` that differ by at most 1.
std::int64_t part_start(std::int64_t total, std::int64_t parts, std::int64_t index) {
  return total / parts * index + std::min(index, total % parts);
}

}  // namespace

// Each worker has its own contiguous range of tasks, so that it streams through memory and gets the same data
// in the next operator. When its range is done, it steals tasks from the other ranges.
void Threads::run_in_parallel(std::int64_t count, std::int64_t grain, int shares, const void* body,
                              Call call) const {
  struct alignas(64) TaskRange {
    std::int64_t next;
    std::int64_t end;
  };
  const std::int64_t tasks = count / grain;
  std::array<TaskRange, max_workers> ranges;
  for (int i = 0; i < shares; ++i) {
    ranges[i] = {part_start(tasks, shares, i), part_start(tasks, shares, i + 1)};
  }

  auto work = [&](int worker) {
    for (int i = 0; i < shares; ++i) {
      TaskRange& range = ranges[(worker + i) % shares];
      const std::atomic_ref next(range.next);
      for (std::int64_t task = next++; task < range.end; task = next++) {
        call(body, part_start(count, tasks, task), part_start(count, tasks, task + 1), worker);
      }
    }
  };
  const auto function = [](void* state, int share) noexcept {
    (*static_cast<decltype(work)*>(state))(share);
  };
  pool_->run(shares, {function, &work});
}

}  // namespace raglan
