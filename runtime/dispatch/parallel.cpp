#include "runtime/dispatch/parallel.h"

#include <array>
#include <atomic>

namespace raglan {
namespace {

/// Where part `index` starts, when `total` is cut into `parts` that differ by at most 1.
std::int64_t even_cut(std::int64_t total, std::int64_t parts, std::int64_t index) {
  return total / parts * index + std::min(index, total % parts);
}

}  // namespace

// Each worker has a stretch of tasks of its own, so that it streams through memory and meets the same data in
// the next operator. When that is done it helps with the others'.
void Threads::share_out(std::int64_t count, std::int64_t grain, int shares, const void* body,
                        Call call) const {
  struct alignas(64) Stretch {
    std::int64_t next;
    std::int64_t end;
  };
  const std::int64_t tasks = count / grain;
  std::array<Stretch, max_workers> stretches;
  for (int i = 0; i < shares; ++i) {
    stretches[i] = {even_cut(tasks, shares, i), even_cut(tasks, shares, i + 1)};
  }

  auto work = [&](int worker) {
    for (int i = 0; i < shares; ++i) {
      Stretch& stretch = stretches[(worker + i) % shares];
      const std::atomic_ref next(stretch.next);
      for (std::int64_t task = next++; task < stretch.end; task = next++) {
        call(body, even_cut(count, tasks, task), even_cut(count, tasks, task + 1), worker);
      }
    }
  };
  const auto function = [](void* state, int share) noexcept {
    (*static_cast<decltype(work)*>(state))(share);
  };
  pool_->run(shares, {function, &work});
}

}  // namespace raglan
