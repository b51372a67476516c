#pragma once

#include <raglan/device.h>
#include <raglan/status.h>

#include <cstddef>
#include <memory>

namespace raglan {

/// A source of memory. Any thread that calls an operator or drops a tensor may call it.
class RAGLAN_API Allocator {
 public:
  virtual ~Allocator() = default;
  /// Returns null if there is no such memory. `bytes` is never 0.
  virtual void* allocate(std::size_t bytes, std::size_t alignment) noexcept = 0;
  virtual void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept = 0;
};

/// Threads that operators may borrow. Implement it to run Raglan on your own pool.
class RAGLAN_API ThreadPool {
 public:
  /// One share of an operator's work. It never blocks or throws.
  struct Job {
    void (*function)(void* state, int share) noexcept;
    void* state;

    void operator()(int share) const noexcept { function(state, share); }
  };

  virtual ~ThreadPool() = default;
  /// How many shares can usefully run at once, the calling thread's included. It may never change.
  [[nodiscard]] virtual int size() const noexcept = 0;
  /// Calls `job(0)` to `job(shares - 1)` once each, on any threads and in any order, and returns when all
  /// have ended. Several threads may be in here at once.
  virtual void run(int shares, Job job) noexcept = 0;
};

struct ContextOptions {
  /// A GPU needs a program that links `Raglan::gpu`.
  Device device{};
  /// For CUDA, a `cudaStream_t` or `CUstream` of the device's primary context, which must outlive this
  /// context and the work given to it. Null is the default stream.
  void* stream = nullptr;
  /// The size of a new pool, up to 1024, the calling thread included. 0 shares the default context's pool.
  int threads = 0;
  /// Your own pool, in place of `threads`.
  std::shared_ptr<ThreadPool> thread_pool{};
  /// Memory for the tensors that are returned. They keep it alive. For CUDA it gives the device's memory,
  /// and is given it back while the stream may still be using it.
  std::shared_ptr<Allocator> allocator{};
  /// Scratch memory, all given back before the call returns. By default, `allocator`.
  std::shared_ptr<Allocator> workspace{};
};

/// Where operators run: the device, the memory and the threads. Copies share them, and many threads may use
/// one context at once. Every tensor of a call must be on the context's device.
class RAGLAN_API Context {
 public:
  static Result<Context> make(ContextOptions options) noexcept;

  /// The default: the CPU, the heap, and a pool with a thread for each CPU that the affinity mask and the
  /// cgroup quota allow, or as many as the environment variable `RAGLAN_NUM_THREADS` says.
  [[nodiscard]] static const Context& shared() noexcept;

  /// A call on a GPU only puts work in the stream. This waits for it, and gives the first refusal that a
  /// kernel has made in the stream since the last time, such as of an id outside its table. The calling
  /// thread's come first.
  Status synchronize() const noexcept;
  /// Gives the driver back the memory that freed tensors have left on this GPU. It may wait for the device.
  void release_cached_memory() const noexcept;

  [[nodiscard]] Device device() const noexcept { return device_; }
  [[nodiscard]] void* stream() const noexcept { return stream_; }
  [[nodiscard]] int threads() const noexcept { return thread_pool_->size(); }
  [[nodiscard]] const std::shared_ptr<ThreadPool>& thread_pool() const noexcept { return thread_pool_; }
  [[nodiscard]] const std::shared_ptr<Allocator>& allocator() const noexcept { return allocator_; }
  [[nodiscard]] const std::shared_ptr<Allocator>& workspace() const noexcept { return workspace_; }

 private:
  friend struct ContextInternals;
  Context(ContextOptions options, std::shared_ptr<Allocator> queue) noexcept;

  Device device_;
  void* stream_;
  std::shared_ptr<Allocator> queue_;
  std::shared_ptr<ThreadPool> thread_pool_;
  std::shared_ptr<Allocator> allocator_;
  std::shared_ptr<Allocator> workspace_;
};

}  // namespace raglan
