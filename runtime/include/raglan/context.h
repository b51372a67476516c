#pragma once

#include <raglan/device.h>
#include <raglan/status.h>

#include <cstddef>
#include <memory>

namespace raglan {

/// A source of memory. It may be called from any thread that calls an operator or destroys a tensor.
class RAGLAN_API Allocator {
 public:
  virtual ~Allocator() = default;
  /// Returns null if the memory cannot be allocated. `bytes` is never 0.
  virtual void* allocate(std::size_t bytes, std::size_t alignment) noexcept = 0;
  virtual void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept = 0;
};

/// Threads that operators may borrow. Implement it to run Raglan on your own pool.
class RAGLAN_API ThreadPool {
 public:
  /// An operator's parallel work. Each call runs one part of it, called a share, and never blocks or throws.
  struct Job {
    void (*function)(void* state, int share) noexcept;
    void* state;

    void operator()(int share) const noexcept { function(state, share); }
  };

  virtual ~ThreadPool() = default;
  /// How many shares can usefully run at once, counting the calling thread. The value must never change.
  [[nodiscard]] virtual int size() const noexcept = 0;
  /// Calls `job(0)` to `job(shares - 1)` once each, on any threads and in any order, and returns when all
  /// have finished. Several threads may call `run` at once.
  virtual void run(int shares, Job job) noexcept = 0;
};

struct ContextOptions {
  /// A GPU needs a program that links `Raglan::gpu`.
  Device device{};
  /// For CUDA, a `cudaStream_t` or `CUstream` of the device's primary context. The stream must outlive this
  /// context and the work enqueued in it. Null is the default stream.
  void* stream = nullptr;
  /// The size of a new pool, up to 1024, the calling thread included. 0 shares the default context's pool.
  int threads = 0;
  /// Your own pool, in place of `threads`.
  std::shared_ptr<ThreadPool> thread_pool{};
  /// Allocates the tensors that are returned, which keep it alive. For CUDA it must return device memory, and
  /// `deallocate` may be called while the stream is still using that memory.
  std::shared_ptr<Allocator> allocator{};
  /// Allocates scratch memory, which is all freed before the call returns. Defaults to `allocator`.
  std::shared_ptr<Allocator> workspace{};
};

/// Where operators run: the device, the memory and the threads. Copies of a context share these, and many
/// threads may use one context at once. Every tensor of a call must be on the context's device.
class RAGLAN_API Context {
 public:
  static Result<Context> make(ContextOptions options) noexcept;

  /// The default: the CPU, the heap, and a pool with a thread for each CPU that the affinity mask and the
  /// cgroup quota allow, or as many as the environment variable `RAGLAN_NUM_THREADS` says.
  [[nodiscard]] static const Context& shared() noexcept;

  /// Waits for the stream, since a call on a GPU only enqueues work. Returns the first error that a kernel in
  /// the stream has found since the last `synchronize`, such as an id outside its table. Errors from the
  /// calling thread's own calls come first.
  Status synchronize() const noexcept;
  /// Returns this GPU's cached memory, which freed tensors leave behind, to the driver. It may wait for the
  /// device.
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
