#include <raglan/context.h>

#include <utility>

#include "runtime/core/memory.h"
#include "runtime/core/refuse.h"
#include "runtime/core/worker_pool.h"

namespace raglan {
namespace {

/// Points at an immortal object. Having no count, it is copied with no atomic operation.
template <class T>
std::shared_ptr<T> unowned(T& object) {
  return {std::shared_ptr<T>(), &object};
}

ThreadPool& default_pool() {
  static Immortal<WorkerPool> pool;
  return pool.value;
}

}  // namespace

Context::Context(ContextOptions options) noexcept
    : device_(options.device),
      thread_pool_(options.thread_pool ? std::move(options.thread_pool) : unowned(default_pool())),
      allocator_(options.allocator ? std::move(options.allocator) : unowned(heap_allocator())),
      workspace_(options.workspace ? std::move(options.workspace) : allocator_) {}

Result<Context> Context::make(ContextOptions options) noexcept {
  return guarded("Context::make", [&] {
    if (options.device != Device()) {
      refuse(StatusCode::unsupported, "device is not available: this build runs on the CPU only");
    }
    if (options.threads < 0 || options.threads > WorkerPool::max_size) {
      refuse(StatusCode::invalid_argument, "threads is {}, expected 0 to {}", options.threads,
             WorkerPool::max_size);
    }
    if (options.threads > 0) {
      if (options.thread_pool) refuse(StatusCode::invalid_argument, "give threads or thread_pool, not both");
      options.thread_pool = std::make_shared<WorkerPool>(options.threads);
    }
    return Context(std::move(options));
  });
}

const Context& Context::shared() noexcept {
  static const Immortal<Context> context([] { return Context(ContextOptions()); });
  return context.value;
}

}  // namespace raglan
