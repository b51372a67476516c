#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/device/queue.h"

namespace raglan::gpu {

/// The range checks that must pass for a tensor's elements to be valid.
class Dependencies {
 public:
  enum class Duration {
    /// The dependency ends once its failure has been reported. A refused call leaves the caller's output
    /// unchanged, so the old elements are valid once the caller knows of the refusal.
    until_reported,
    always,
  };

  void add(const CheckSet& checks, Duration duration);
  /// Adds all of `others` with this duration, whatever duration they had.
  void add(const Dependencies& others, Duration duration);
  /// Throws the first failure. It may wait for `reader`'s stream.
  void require_passed(Queue& reader) const;
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool has_known_failure() const;
  /// Drops the checks that no longer matter.
  void prune();
  /// Removes the dependencies with `Duration::always`, and returns them.
  Dependencies take_permanent();

 private:
  struct Entry {
    CheckSet checks;
    Duration duration;

    [[nodiscard]] CheckLog::Slots pending_slots() const;
  };

  std::vector<Entry> entries_;
};

/// The owner of a GPU tensor's memory, shared by the tensor's views. It records the streams that have used
/// the memory, and keeps the memory alive until they are done.
class TrackedMemory {
 public:
  /// `allocating_queue` caches the memory once it is freed, so freeing need not wait for that queue's stream.
  /// It is null for the caller's own memory.
  TrackedMemory(std::shared_ptr<const void> owner, std::size_t bytes, Queue* allocating_queue);
  TrackedMemory(const TrackedMemory&) = delete;
  TrackedMemory& operator=(const TrackedMemory&) = delete;
  ~TrackedMemory();

  /// Returns null for an empty tensor that Raglan allocated, and for one from `TensorInternals::borrow`.
  static TrackedMemory* of(const Tensor& on_gpu);

  // These order later work in `queue` after any use in another stream that it could race with.
  void read_in(Queue& queue);
  void write_in(Queue& queue);

  void depend_on(const Dependencies& checks, Dependencies::Duration duration);
  /// Records that a call has enqueued work that overwrites all the memory, unless one of its `own` checks
  /// fails.
  void overwrite(const Dependencies& of_inputs, const Dependencies& own);
  [[nodiscard]] Dependencies dependencies();

  [[nodiscard]] const std::shared_ptr<const void>& owner() const { return owner_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Records that another library has written the memory, and has made `queue` wait for that write. If
  /// `same_stream` is true, that library goes on using the memory in the stream of `queue`.
  void record_import(Queue& queue, bool same_stream);
  /// Records that another library is about to use the memory in `stream`. If no stream is given, that library
  /// orders its work itself.
  void record_export(std::optional<Stream> stream);
  /// Whether the memory was imported or exported through DLPack.
  [[nodiscard]] bool is_shared();
  /// Whether the other library may use the memory in a stream other than that of `queue`.
  [[nodiscard]] bool is_shared_outside(const Queue& queue);

 private:
  void update_dependencies();

  const std::shared_ptr<const void> owner_;
  const std::size_t bytes_;
  std::mutex mutex_;
  /// The queue whose stream order makes freeing safe without a wait: the one that allocated the memory, or
  /// the one shared with the library that exported it.
  std::shared_ptr<Queue> owning_queue_;
  /// The stream that last wrote the memory, if there is one, and then the streams that have read it since.
  std::vector<std::shared_ptr<Queue>> users_;
  Dependencies dependencies_;
  /// A call that fails its own check writes nothing. So the dependencies of the elements that the call should
  /// have overwritten are saved here, until its checks are known to have passed.
  Dependencies of_old_elements_, of_overwriting_call_;
  bool is_shared_ = false;
  bool is_used_in_unknown_stream_ = false;
};

}  // namespace raglan::gpu
