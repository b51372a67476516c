#pragma once

#include <raglan/context.h>

#include <deque>
#include <map>
#include <mutex>

#include "runtime/core/context_internals.h"
#include "runtime/core/device_plans.h"
#include "runtime/device/checks.h"
#include "runtime/device/driver.h"

namespace raglan::gpu {

/// Whether this kind of driver was first used before a `fork` that led to this process. The driver's threads
/// do not survive a fork, so a call into it might never return.
bool is_inherited(DeviceKind kind) noexcept;
void check_not_inherited(DeviceKind kind);
/// Calls `Queue::drop_finished` for every stream of the device, since some streams are never used again.
void drop_finished(Device device);

/// One stream of one device, shared by all the contexts that use the stream.
///
/// It is also a caching allocator, which reuses a freed block at once. That needs no wait, because the next
/// use of the block comes later in the same stream.
class Queue final : public Allocator, public std::enable_shared_from_this<Queue> {
 public:
  Queue(Device device, Driver& driver, Stream stream) : device(device), driver(driver), stream(stream) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() override;

  static Queue& of(const Context& context) {
    check_not_inherited(context.device().kind);
    return static_cast<Queue&>(ContextInternals::queue(context));
  }

  void check_not_capturing() const;

  void* allocate(std::size_t bytes, std::size_t alignment) noexcept override;
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override;
  /// Drops `plans`, and returns the cached blocks to the driver. It waits for the device, unless no device
  /// memory is cached.
  void release_cached() noexcept;

  /// Stages the data in pinned memory, so `from` may be reused as soon as this returns. It waits only if too
  /// many bytes are still in flight.
  void upload(void* to, const void* from, std::size_t bytes);

  /// The stream is only guaranteed to exist while a context uses it, so these count the contexts. Closing the
  /// last context records an event, which later waits use in place of the stream.
  void open();
  void close() noexcept;

  /// Makes later work in `waiting` start after all the work that is now in this queue.
  void order_before(Stream waiting);
  /// Releases `owner` some time after the work that is now in this queue has finished.
  void release_after_stream(const std::shared_ptr<const void>& owner) noexcept;
  /// Releases the owners whose work has finished. Their deleters may run another library's code, so the
  /// caller must hold no lock.
  void drop_finished();

  const Device device;
  Driver& driver;
  void* const stream;
  Checks checks{*this};
  /// The plans that belong to no LoD. Each holds a reference to this queue, so closing the last context drops
  /// them to break the cycle.
  DevicePlans plans;

 private:
  using Blocks = std::multimap<std::size_t, void*>;
  struct Upload {
    std::size_t bytes;
    void* pinned;
    Event done;
  };

  using SharedEvent = std::shared_ptr<void>;
  struct DeferredRelease {
    std::shared_ptr<const void> owner;
    SharedEvent done;
  };

  /// An event after all the work enqueued so far, or null if that work is known to be done. The caller must
  /// hold `mutex_`.
  SharedEvent end_of_work();

  void* take(Blocks& blocks, std::size_t bytes);
  /// Caches the pinned blocks of finished uploads. Returns the number of bytes still in flight.
  std::size_t reclaim_pinned();

  std::mutex mutex_;
  Blocks idle_, idle_pinned_;
  std::deque<Upload> uploads_;  ///< Oldest first, as is `deferred_`.
  std::deque<DeferredRelease> deferred_;
  std::size_t uploading_bytes_ = 0;
  int contexts_ = 0;
  SharedEvent closed_at_;
};

}  // namespace raglan::gpu
