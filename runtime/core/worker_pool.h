#pragma once

#include <raglan/context.h>

#include <atomic>

namespace raglan {

/// Raglan's own thread pool. Its threads start at the first job, sleep when idle, and start afresh after
/// `fork`. The pool runs one job at a time; a caller that finds it busy runs all its shares itself.
class WorkerPool final : public ThreadPool {
 public:
  static constexpr int max_size = 1024;

  /// A size of 0 means `default_thread_count()`, which is called when the size is first needed.
  explicit WorkerPool(int size = 0) noexcept : size_(size) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() override;

  [[nodiscard]] int size() const noexcept override;
  void run(int shares, Job job) noexcept override;

 private:
  class Workers;
  Workers* workers_of_this_process() noexcept;

  mutable std::atomic<int> size_;
  std::atomic<Workers*> workers_ = nullptr;
};

}  // namespace raglan
