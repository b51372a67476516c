// The registry of open drivers and streams, and the functions through which the core uses them.
#include <algorithm>

#include "runtime/core/fork.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/memory.h"
#include "runtime/core/refuse.h"
#include "runtime/device/current_call.h"
#include "runtime/device/queue.h"

namespace raglan::gpu {
namespace {

class Registry {
 public:
  static Registry& get() {
    static Immortal<Registry> registry;
    return registry.value;
  }

  Driver& driver_of(Device device) {
    check_not_inherited(device.kind);
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<Driver>& driver = drivers_[{device.kind, device.index}];
    if (!driver) {
      const Status opened = guarded(format("{} is not available", device), [&] { driver = open(device); });
      opened.throw_if_error();
    }
    return *driver;
  }

  std::shared_ptr<Queue> queue_of(Device device, Stream given) {
    Driver& driver = driver_of(device);
    Stream stream = driver.checked_stream(given);
    const std::scoped_lock lock(mutex_);
    std::erase_if(queues_, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<Queue>& known = queues_[{&driver, stream}];
    std::shared_ptr<Queue> queue = known.lock();
    if (!queue) known = queue = std::make_shared<Queue>(device, driver, stream);
    return queue;
  }

  std::vector<std::shared_ptr<Queue>> queues() {
    std::vector<std::shared_ptr<Queue>> alive;
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, known] : queues_) {
      if (auto queue = known.lock()) alive.push_back(std::move(queue));
    }
    return alive;
  }

 private:
  static std::unique_ptr<Driver> open(Device device) {
    if (const std::int64_t count = std::ssize(list_devices(device.kind)); device.index >= count) {
      refuse(StatusCode::unsupported, "this machine has {} such device{s}", count);
    }
    return (device.kind == DeviceKind::cuda ? open_cuda : open_opencl)(device.index);
  }

  std::mutex mutex_;
  std::map<std::pair<DeviceKind, int>, std::unique_ptr<Driver>> drivers_;
  std::map<std::pair<Driver*, Stream>, std::weak_ptr<Queue>> queues_;
};

}  // namespace

bool is_inherited(DeviceKind kind) noexcept {
  if (kind == DeviceKind::cuda) {
    static const unsigned cuda_loaded_at = fork_depth();
    return cuda_loaded_at != fork_depth();
  }
  static const unsigned opencl_loaded_at = fork_depth();
  return opencl_loaded_at != fork_depth();
}

void check_not_inherited(DeviceKind kind) {
  if (is_inherited(kind)) {
    refuse(StatusCode::unsupported,
           "the driver was loaded before this process was forked, and does not survive that; spawn the "
           "process instead");
  }
}

std::vector<DeviceInfo> list_devices(DeviceKind kind) {
  check_not_inherited(kind);
  return kind == DeviceKind::cuda ? cuda_devices() : opencl_devices();
}

bool holds(Device device, const void* address) { return Registry::get().driver_of(device).holds(address); }

std::shared_ptr<Allocator> open_queue(Device device, void* stream) {
  const std::shared_ptr<Queue> queue = Registry::get().queue_of(device, stream);
  queue->open();
  return {queue.get(), [held = queue](Queue* /*same*/) mutable { std::exchange(held, nullptr)->close(); }};
}

std::shared_ptr<Allocator> allocator_of(Allocator& queue) {
  return static_cast<Queue&>(queue).shared_from_this();
}

void drop_finished(Device device) {
  for (const std::shared_ptr<Queue>& queue : Registry::get().queues()) {
    if (queue->device == device) queue->drop_finished();
  }
}

void release_cached(Device device) noexcept {
  if (is_inherited(device.kind)) return;
  // If this fails, the memory stays cached.
  std::ignore = guarded("", [&] {
    Registry::get().driver_of(device).wait_for_all();
    drop_finished(device);
    for (const std::shared_ptr<Queue>& queue : Registry::get().queues()) {
      if (queue->device == device) queue->release_cached();
    }
  });
}

void wait(const Context& context) {
  const Queue& queue = Queue::of(context);
  queue.check_not_capturing();
  queue.driver.wait_for(queue.stream);
  drop_finished(queue.device);
}

Status synchronize(const Context& context, CheckScope scope) {
  wait(context);
  return Queue::of(context).checks.take_failure(scope);
}

void release_after_stream(const Context& context, const std::shared_ptr<const void>& owner) {
  Queue::of(context).release_after_stream(owner);
}

void upload(const Context& context, void* to, const void* from, std::size_t bytes) {
  // Above this size, staging the data in pinned memory would cost more than waiting for the copy.
  constexpr std::size_t max_staged_bytes = std::size_t{16} << 20;
  Queue& queue = Queue::of(context);
  if (bytes <= max_staged_bytes) {
    queue.upload(to, from, bytes);
  } else {
    queue.driver.upload(queue.stream, to, from, bytes);
    queue.driver.wait_for(queue.stream);
  }
}

void download(const Context& context, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  require_valid_inputs();
  const Queue& queue = Queue::of(context);
  queue.driver.download(queue.stream, to, from, bytes);
  queue.driver.wait_for(queue.stream);
}

}  // namespace raglan::gpu
