#pragma once

#include <raglan/context.h>

#include <deque>
#include <map>
#include <mutex>

#include "runtime/core/context_internals.h"
#include "runtime/device/checks.h"
#include "runtime/device/driver.h"

namespace raglan::gpu {

/// Whether that kind's driver was first used by a process that this one was forked from. Its threads are
/// gone, so a call might never return.
bool is_inherited(DeviceKind kind) noexcept;
void check_not_inherited(DeviceKind kind);
/// Calls `Queue::drop_finished` for every stream of the device, since some are never used again.
void drop_finished(Device device);

/// One stream of one device, which all the contexts on it share.
///
/// As an allocator it keeps what is given back, and hands it out again at once. That needs no waiting,
/// because whatever uses it next comes later in the same stream.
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
  /// Gives the driver back what is kept. It waits for the device, unless there is none.
  void release_cached() noexcept;

  /// Goes through pinned memory, so `from` is free when it returns. It waits only if much is still on its
  /// way.
  void upload(void* to, const void* from, std::size_t bytes);

  /// The stream is only guaranteed to exist while a context uses it, so these count the contexts. Closing the
  /// last one records an event, which later waits use in place of the stream.
  void open();
  void close() noexcept;

  /// Later work in `waiting` starts after all the work that this queue has been given.
  void order_before(Stream waiting);
  /// Drops `owner` some time after that work has ended.
  void drop_later(const std::shared_ptr<const void>& owner) noexcept;
  /// Drops the owners whose work has ended. Their deleters may run another library's code, so hold no lock.
  void drop_finished();

  const Device device;
  Driver& driver;
  void* const stream;
  Checks checks{*this};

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

  /// The end of the work given so far, or null if that is known to be done. Hold the lock.
  SharedEvent end_of_work();

  void* take(Blocks& blocks, std::size_t bytes);
  /// Gives the bytes that are still on their way.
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
