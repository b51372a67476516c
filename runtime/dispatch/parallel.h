#pragma once

#include <raglan/context.h>

#include <algorithm>
#include <cstdint>
#include <ranges>

#include "runtime/core/internal_api.h"

namespace raglan {

/// The threads that a launch may use: a context's, or only the calling one.
class Threads {
 public:
  /// More workers than this would only contend for memory.
  static constexpr int max_workers = 128;

  Threads(const Context& context) : pool_(context.thread_pool().get()) {}
  static Threads calling() { return {}; }

  [[nodiscard]] Threads at_most(int count) const {
    Threads fewer = *this;
    fewer.worker_limit_ = count;
    return fewer;
  }

  /// How many workers `split` would use.
  [[nodiscard]] int workers(std::int64_t count, std::int64_t grain) const {
    if (pool_ == nullptr || count < 2 * grain) return 1;
    return static_cast<int>(
        std::min<std::int64_t>(count / grain, std::clamp(pool_->size(), 1, worker_limit_)));
  }

  /// Covers `0..count` with calls of `body(begin, end, worker)`, each on at least `grain` items. Two calls
  /// with the same `worker` never run at once. The body may not throw, and so may not allocate.
  template <class Body>
  void split(std::int64_t count, std::int64_t grain, const Body& body) const {
    const int shares = workers(count, grain);
    if (shares > 1) {
      run_in_parallel(count, grain, shares, &body,
                      [](const void* state, std::int64_t begin, std::int64_t end, int worker) {
                        (*static_cast<const Body*>(state))(begin, end, worker);
                      });
    } else if (count > 0) {
      body(0, count, 0);
    }
  }

  /// Like `split`, for items of unequal cost. `cost_before(i)` is the total cost of the items before `i`, and
  /// must be strictly increasing. `grain` is a cost, and a call of `body` may get no items.
  void split_by_cost(std::int64_t count, const auto& cost_before, std::int64_t grain,
                     const auto& body) const {
    const auto item_at = [&](std::int64_t cost) {
      return *std::ranges::lower_bound(std::views::iota(std::int64_t{0}, count), cost, {}, cost_before);
    };
    split(cost_before(count), grain, [&](std::int64_t begin, std::int64_t end, int worker) {
      body(item_at(begin), item_at(end), worker);
    });
  }

 private:
  using Call = void (*)(const void* body, std::int64_t begin, std::int64_t end, int worker);

  Threads() = default;
  RAGLAN_INTERNAL_API void run_in_parallel(std::int64_t count, std::int64_t grain, int shares,
                                           const void* body, Call call) const;

  ThreadPool* pool_ = nullptr;
  int worker_limit_ = max_workers;
};

/// How many units of `unit_bytes` make a task of `task_bytes`.
inline std::int64_t grain_of(std::int64_t task_bytes, std::int64_t unit_bytes) {
  return std::max<std::int64_t>(1, task_bytes / std::max<std::int64_t>(1, unit_bytes));
}

}  // namespace raglan
