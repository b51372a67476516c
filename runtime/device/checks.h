// The range checks that GPU kernels make, such as checks of ids. Their outcomes stay on the device until the
// host asks for them.
#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/gpu_calls.h"
#include "runtime/dispatch/range_check.h"

namespace raglan::gpu {

class Queue;

/// Launches the kernel that writes a check's outcome: the bad element, or a position of -1 if there is none.
using LaunchCheck = std::function<void(BadElement* outcome)>;

/// Consecutive checks made by one thread in one stream. A single download fetches all their outcomes.
class CheckLog {
 public:
  static constexpr std::size_t capacity = 256;
  using Slots = std::bitset<capacity>;

  explicit CheckLog(Queue& queue);

  /// The subset of `slots` that is not known to have passed.
  [[nodiscard]] Slots not_passed(Slots slots) const;
  [[nodiscard]] bool knows_failure_in(Slots slots) const;
  /// The subset of `slots` that has not been reported as failed. For the thread that made the checks, only
  /// reports to that thread count; for another thread, a report to any thread counts.
  [[nodiscard]] Slots unreported(Slots slots) const;
  /// Returns the first failure among `slots`, and marks all their failures as reported. It may download the
  /// outcomes in `reader`'s stream, and wait for that stream.
  Status report_failure(Queue& reader, Slots slots);

 private:
  friend class Checks;

  [[nodiscard]] bool is_this_threads() const;
  /// Downloads the outcomes, unless the host already has them all.
  void read(Queue& reader);
  void download(Queue& reader, void* stream);

  const std::weak_ptr<Queue> queue_;
  const std::weak_ptr<const void> thread_;
  mutable std::mutex mutex_;
  BadElement* on_device_ = nullptr;  ///< Null once `Checks` has freed the memory.
  std::vector<RangeCheck> checks_;
  std::vector<BadElement> outcomes_;
  Slots passed_, failed_;
  Slots reported_to_owner_, reported_to_anyone_;
};

/// Some of a log's checks.
struct CheckSet {
  std::shared_ptr<CheckLog> log;
  CheckLog::Slots slots;
};

/// The logs of one stream whose outcomes are still to be reported.
class Checks {
 public:
  explicit Checks(Queue& queue) : queue_(queue) {}

  CheckSet add(const RangeCheck& check, const LaunchCheck& launch);
  /// Returns a thread's first failure that has not been reported yet. The thread that made the check gets it
  /// once. Until then, one other thread that passes `CheckScope::all_threads` can get it too.
  Status take_failure(CheckScope scope);
  /// Frees the logs' device memory. The queue's destructor calls this once the device is idle.
  void release() noexcept;

 private:
  std::shared_ptr<CheckLog> log_with_room();
  void erase_finished_logs();
  void free_device_memory(CheckLog& log);

  Queue& queue_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<CheckLog>> logs_;  ///< Oldest first.
};

}  // namespace raglan::gpu
