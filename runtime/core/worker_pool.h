#pragma once

#include <raglan/context.h>

#include <atomic>

namespace raglan {

/// Raglan's own threads. They start at the first job, sleep when idle, and start afresh after `fork`.
/// The pool serves one job at a time; a caller that finds it busy does its own work.
class WorkerPool final : public ThreadPool {
 public:
  static constexpr int max_size = 1024;

  /// A size of 0 is `default_thread_count()`, asked when first needed.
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
