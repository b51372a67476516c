#include "runtime/core/worker_pool.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "runtime/core/fork.h"
#include "runtime/core/machine.h"

namespace raglan {
namespace {

/// Polls `condition` briefly, and returns whether it became true. Operators come in bursts, and waking a
/// sleeping thread takes longer than a small operator does.
bool spin_until(auto condition) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::microseconds(100);
  while (!condition()) {
    if (Clock::now() > deadline) return false;
  }
  return true;
}

/// Threads started in this scope inherit a mask that blocks every signal, so the application's signals are
/// never delivered to them.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

/// The worker threads of one process. A child of `fork` has none of these threads, and the mutex may be
/// locked, so the child abandons the parent's object and makes its own.
class WorkerPool::Workers {
 public:
  ~Workers() {
    stopping_ = true;
    wake_sleepers();
    for (std::thread& worker : workers_) worker.join();
  }

  [[nodiscard]] bool is_inherited() const { return fork_depth_ != fork_depth(); }

  bool try_run(int shares, Job job) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    start_threads(shares - 1);
    job_ = job;
    unfinished_ = shares - 1;
    unclaimed_ = shares - 1;
    if (sleepers_ > 0) wake_sleepers();
    job(0);
    // The caller runs any shares that no worker has claimed, so it never waits for a thread to wake.
    run_unclaimed();
    while (!spin_until([this] { return unfinished_ == 0; })) std::this_thread::yield();
    busy_.store(false, std::memory_order_release);
    return true;
  }

 private:
  void start_threads(int count) {
    if (std::ssize(workers_) >= count) return;
    const SignalsBlocked blocked;
    try {
      while (std::ssize(workers_) < count) workers_.emplace_back([this] { work(); });
    } catch (const std::exception&) {
      return;  // The threads that did start, and the caller, will claim every share.
    }
  }

  void work() {
    const auto has_work = [this] { return unclaimed_ > 0 || stopping_; };
    while (!stopping_) {
      if (!spin_until(has_work)) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        // No loop on `has_work`: a thread that wakes too late for one job should poll for the next.
        if (!has_work()) wake_.wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions)
        --sleepers_;
      }
      run_unclaimed();
    }
  }

  void run_unclaimed() {
    for (int share = unclaimed_; share > 0;) {
      if (unclaimed_.compare_exchange_weak(share, share - 1)) {
        job_(share);
        --unfinished_;
        share = unclaimed_;
      }
    }
  }

  void wake_sleepers() {
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }

  const unsigned fork_depth_ = fork_depth();
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable wake_;
  Job job_{};
  std::atomic<int> unclaimed_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> stopping_ = false;
};

WorkerPool::~WorkerPool() {
  if (const Workers* workers = workers_; workers != nullptr && !workers->is_inherited()) delete workers;
}

int WorkerPool::size() const noexcept {
  if (size_ == 0) size_ = std::min(default_thread_count(), max_size);
  return size_;
}

WorkerPool::Workers* WorkerPool::workers_of_this_process() noexcept {
  Workers* workers = workers_;
  if (workers != nullptr && !workers->is_inherited()) return workers;
  auto* fresh = new (std::nothrow) Workers;
  if (fresh == nullptr || workers_.compare_exchange_strong(workers, fresh)) return fresh;
  delete fresh;
  return workers;
}

void WorkerPool::run(int shares, Job job) noexcept {
  Workers* workers = shares > 1 && shares <= size() ? workers_of_this_process() : nullptr;
  if (workers != nullptr && workers->try_run(shares, job)) return;
  for (int share = 0; share < shares; ++share) job(share);
}

}  // namespace raglan
