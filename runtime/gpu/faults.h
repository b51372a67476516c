#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/gpu_calls.h"
#include "runtime/launch/forbidden.h"

namespace raglan::gpu {

class Queue;

/// Each thread's first failed check in a stream, which waits on the device until the host asks. It takes the
/// same memory however many checks there are.
class Faults {
 public:
  struct Record {
    std::int64_t position, value;
    std::int64_t ticket;  ///< Which check it was, or 0 for no fault.
  };

  explicit Faults(Queue& queue) : queue_(queue) {}

  /// `judge(record, ticket)` launches the kernel that fills in an empty record if the check fails.
  void watch(const Forbidden& check, const std::function<void(Record*, std::int64_t)>& judge);
  /// Gives a fault once to the thread that made it, and once to any other that asks for everyone's. The
  /// stream has been waited for.
  Status take(Whose whose);
  void release() noexcept;

 private:
  struct Caller {
    std::weak_ptr<const void> thread;
    Record* record;  ///< On the device.
    bool unread = false;
    Status fault{};
    bool others_know = false;

    [[nodiscard]] bool is_done() const { return thread.expired() && !unread && (fault.ok() || others_know); }
  };

  Caller& this_caller();
  void clear(Record* record);
  void read(Caller& caller);

  Queue& queue_;
  std::mutex mutex_;
  std::vector<Caller> callers_;
  std::vector<Forbidden> checks_;  ///< One of each kind.
};

}  // namespace raglan::gpu
