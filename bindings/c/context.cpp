// Adapts a C caller's device, allocator and thread pool to a `Context`.
#include "bindings/c/arguments.h"
#include "bindings/dlpack.h"

namespace raglan::c {
namespace {

class CallersAllocator final : public Allocator {
 public:
  explicit CallersAllocator(const raglan_allocator& given) : given_(given) {
    present("allocate", given.allocate);
    present("deallocate", given.deallocate);
  }

  void* allocate(std::size_t bytes, std::size_t alignment) noexcept override {
    return given_.allocate(given_.state, bytes, alignment);
  }
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override {
    given_.deallocate(given_.state, memory, bytes, alignment);
  }

 private:
  raglan_allocator given_;
};

class CallersPool final : public ThreadPool {
 public:
  explicit CallersPool(const raglan_thread_pool& given) : given_(given) { present("run", given.run); }

  [[nodiscard]] int size() const noexcept override { return given_.size; }
  void run(int shares, Job job) noexcept override {
    given_.run(given_.state, shares, job.function, job.state);
  }

 private:
  raglan_thread_pool given_;
};

template <class Adapter>
std::shared_ptr<Adapter> adapted(const auto* given) {
  return given == nullptr ? nullptr : std::make_shared<Adapter>(*given);
}

ContextOptions options_of(const raglan_context_options* given) {
  ContextOptions options;
  const std::uint32_t fields = given == nullptr ? 0 : checked_fields(given->fields, 6);
  if (fields > 0) options.threads = given->threads;
  if (fields > 1) options.thread_pool = adapted<CallersPool>(given->thread_pool);
  if (fields > 2) options.allocator = adapted<CallersAllocator>(given->allocator);
  if (fields > 3) options.workspace = adapted<CallersAllocator>(given->workspace);
  if (fields > 4) {
    options.device = dlpack::device_for("device", given->device.device_type, given->device.device_id);
  }
  if (fields > 5) options.stream = given->stream;
  return options;
}

}  // namespace
}  // namespace raglan::c

raglan_status raglan_context_make(raglan_context** out, const raglan_context_options* options) {
  using namespace raglan;
  return c::call(__func__, [&] { return c::commit(out, Context::make(c::options_of(options))); });
}

raglan_status raglan_device_count(std::int32_t* out, std::int32_t device_type) {
  using namespace raglan;
  return c::call(__func__, [&] {
    const auto found = without_subject(devices(dlpack::device_for("device_type", device_type, 0).kind));
    *c::present("out", out) = static_cast<std::int32_t>(found.size());
    return Status();
  });
}

raglan_status raglan_context_synchronize(const raglan_context* context) {
  return raglan::c::report(raglan::c::context(context).synchronize());
}

void raglan_context_release_cached_memory(const raglan_context* context) {
  raglan::c::context(context).release_cached_memory();
}
