// Contexts whose threads the tests choose.
#pragma once

#include <raglan/context.h>

#include <map>

namespace raglan::test {

inline const Context& with_threads(int threads) {
  static std::map<int, Context> contexts;
  if (!contexts.contains(threads)) contexts.emplace(threads, *Context::make({.threads = threads}));
  return contexts.at(threads);
}

/// A custom pool that reports several threads, but runs their shares of the work in reverse order on the
/// calling thread.
class BackwardPool : public ThreadPool {
 public:
  [[nodiscard]] int size() const noexcept override { return 7; }
  void run(int shares, Job job) noexcept override {
    ++jobs;
    for (int share = shares - 1; share >= 0; --share) job(share);
  }

  int jobs = 0;
};

inline const Context& with_backward_pool() {
  static const Context context = *Context::make({.thread_pool = std::make_shared<BackwardPool>()});
  return context;
}

}  // namespace raglan::test
