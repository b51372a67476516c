#include <raglan/context.h>

#include <utility>

#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/memory.h"
#include "runtime/core/refuse.h"
#include "runtime/core/worker_pool.h"

namespace raglan {
namespace {

/// Points at an object that is never destroyed. The pointer has no reference count, so copying it needs no
/// atomic operation.
template <class T>
std::shared_ptr<T> unowned(T& object) {
  return {std::shared_ptr<T>(), &object};
}

ThreadPool& default_pool() {
  static Immortal<WorkerPool> pool;
  return pool.value;
}

/// Null for the CPU.
std::shared_ptr<Allocator> queue_for(const ContextOptions& options) {
  check_device_is_linked(options.device);
  if (options.stream != nullptr && options.device.kind != DeviceKind::cuda) {
    refuse(StatusCode::invalid_argument, "stream was given for {}, but only CUDA takes one", options.device);
  }
  if ((options.allocator || options.workspace) && options.device.kind == DeviceKind::opencl) {
    refuse(StatusCode::unsupported, "an allocator was given, but OpenCL's memory can only be Raglan's own");
  }
  return is_gpu(options.device) ? gpu::open_queue(options.device, options.stream) : nullptr;
}

}  // namespace

Context::Context(ContextOptions options, std::shared_ptr<Allocator> queue) noexcept
    : device_(options.device),
      stream_(options.stream),
      queue_(std::move(queue)),
      thread_pool_(options.thread_pool ? std::move(options.thread_pool) : unowned(default_pool())),
      allocator_(options.allocator ? std::move(options.allocator)
                 : queue_          ? gpu::allocator_of(*queue_)
                                   : unowned(heap_allocator())),
      workspace_(options.workspace ? std::move(options.workspace) : allocator_) {}

Result<Context> Context::make(ContextOptions options) noexcept {
  return guarded("Context::make", [&] {
    std::shared_ptr<Allocator> queue = queue_for(options);
    if (options.threads < 0 || options.threads > WorkerPool::max_size) {
      refuse(StatusCode::invalid_argument, "threads is {}, expected 0 to {}", options.threads,
             WorkerPool::max_size);
    }
    if (options.threads > 0) {
      if (options.thread_pool) refuse(StatusCode::invalid_argument, "give threads or thread_pool, not both");
      options.thread_pool = std::make_shared<WorkerPool>(options.threads);
    }
    return Context(std::move(options), std::move(queue));
  });
}

const Context& Context::shared() noexcept {
  static const Immortal<Context> context([] { return Context(ContextOptions(), nullptr); });
  return context.value;
}

Status Context::synchronize() const noexcept try {
  return queue_ ? gpu::synchronize(*this, gpu::CheckScope::all_threads) : Status();
} catch (...) {
  return current_failure("Context::synchronize");
}

void Context::release_cached_memory() const noexcept {
  if (queue_) gpu::release_cached(device_);
}

Context ContextInternals::host_of(const Context& context) {
  return is_gpu(context) ? Context({.thread_pool = context.thread_pool()}, nullptr) : context;
}

}  // namespace raglan
