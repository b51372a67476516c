#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "runtime/launch/forbidden.h"

namespace raglan::gpu {

class Queue;

/// The first failed check of a stream, which waits on the device until the host asks. It takes the same
/// memory however many checks there are.
class Faults {
 public:
  struct Record {
    std::int64_t position, value;
    std::int64_t ticket;  ///< Which check it was, or 0 for no fault.
  };

  explicit Faults(Queue& queue) : queue_(queue) {}

  /// `judge(record, ticket)` launches the kernel that fills in an empty record if the check fails.
  void watch(const Forbidden& check, const std::function<void(Record*, std::int64_t)>& judge);
  /// The fault, once, or else ok. The stream has been waited for.
  Status take();
  void release() noexcept;

 private:
  void clear();

  Queue& queue_;
  std::mutex mutex_;
  Record* record_ = nullptr;  ///< On the device.
  bool unread_ = false;
  std::vector<Forbidden> checks_;  ///< One of each kind.
};

}  // namespace raglan::gpu
