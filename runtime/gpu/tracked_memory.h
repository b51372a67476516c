#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/gpu/queue.h"

namespace raglan::gpu {

/// The checks that must pass for some elements to be right.
class Dependencies {
 public:
  enum class Lasting {
    until_reported,  ///< The elements are the caller's old ones, which are right once it knows of the
                     ///< failure.
    always,
  };

  void add(const CheckSet& checks, Lasting lasting);
  /// What is computed from elements that are wrong now stays wrong, so it gives them all the one `lasting`.
  void add(const Dependencies& others, Lasting lasting);
  /// Throws the first failure. It may wait for `reader`.
  void require_passed(Queue& reader) const;
  [[nodiscard]] bool has_known_failure() const;
  /// Drops the checks that no longer matter.
  void prune();
  /// For elements that are being overwritten, though perhaps not all of them.
  void keep_only_until_reported();

 private:
  struct Entry {
    CheckSet checks;
    Lasting lasting;

    [[nodiscard]] CheckLog::Slots open_slots() const;
  };

  std::vector<Entry> entries_;
};

/// The owner of a GPU tensor's memory, which its views share. It knows the streams that have used the memory,
/// and keeps it until they are done.
class TrackedMemory {
 public:
  /// `home` is the stream in which freed memory is used again, so that its own work needs no waiting for.
  TrackedMemory(std::shared_ptr<const void> owner, Queue* home);
  TrackedMemory(const TrackedMemory&) = delete;
  TrackedMemory& operator=(const TrackedMemory&) = delete;
  ~TrackedMemory();

  /// Null for a tensor of no elements, and for one that borrows its memory.
  static TrackedMemory* of(const Tensor& on_gpu);

  // These order later work in `queue` after whatever it could race with.
  void read_in(Queue& queue);
  void write_in(Queue& queue);

  void depend_on(const Dependencies& checks, Dependencies::Lasting lasting);
  [[nodiscard]] Dependencies dependencies();

  [[nodiscard]] const std::shared_ptr<const void>& owner() const { return owner_; }

  /// Another library has written the memory, and has made `queue` wait for that. If `is_its_stream`, that
  /// library goes on using the memory in the same stream.
  void take_over(Queue& queue, bool is_its_stream);
  /// Another library is about to use the memory in `stream`.
  void hand_over(Stream stream);
  /// Another library is about to use the memory, and orders that itself.
  void hand_over();
  /// Whether another library can see the elements without asking.
  [[nodiscard]] bool is_shared();
  /// Whether it may look at them in another stream than that of `queue`.
  [[nodiscard]] bool is_shared_outside(const Queue& queue);

 private:
  const std::shared_ptr<const void> owner_;
  const bool is_callers_;
  std::mutex mutex_;
  std::shared_ptr<Queue> home_;
  std::vector<std::shared_ptr<Queue>> users_;  ///< The last to write, and then those that have read since.
  Dependencies dependencies_;
  bool is_shared_ = false;
  bool is_used_in_unknown_stream_ = false;
};

}  // namespace raglan::gpu
