#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/device/queue.h"

namespace raglan::gpu {

/// The checks that must pass for some elements to be right.
class Dependencies {
 public:
  enum class Duration {
    /// The dependency ends once its failure has been reported. A refused call leaves the caller's output as
    /// it
    /// was, which is valid for a caller who knows that.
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
  /// Removes the dependencies that last always, and returns them.
  Dependencies take_permanent();

 private:
  struct Entry {
    CheckSet checks;
    Duration duration;

    [[nodiscard]] CheckLog::Slots open_slots() const;
  };

  std::vector<Entry> entries_;
};

/// The owner of a GPU tensor's memory, which its views share. It knows the streams that have used the memory,
/// and keeps it until they are done.
class TrackedMemory {
 public:
  /// `home` is the stream whose cache gets the freed memory, so freeing need not wait for that stream.
  TrackedMemory(std::shared_ptr<const void> owner, std::size_t bytes, Queue* home);
  TrackedMemory(const TrackedMemory&) = delete;
  TrackedMemory& operator=(const TrackedMemory&) = delete;
  ~TrackedMemory();

  /// Returns null for an empty tensor that Raglan allocated, and for one from `TensorInternals::borrow`.
  static TrackedMemory* of(const Tensor& on_gpu);

  // These order later work in `queue` after whatever it could race with.
  void read_in(Queue& queue);
  void write_in(Queue& queue);

  void depend_on(const Dependencies& checks, Dependencies::Duration duration);
  /// A call has put work in its stream that overwrites all the memory, unless one of its `own` checks fails.
  void overwrite(const Dependencies& of_inputs, const Dependencies& own);
  [[nodiscard]] Dependencies dependencies();

  [[nodiscard]] const std::shared_ptr<const void>& owner() const { return owner_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Another library has written the memory, and has made `queue` wait for that. If `is_its_stream`, that
  /// library goes on using the memory in the same stream.
  void record_import(Queue& queue, bool is_its_stream);
  /// Another library is about to use the memory in `stream`. With none, that library orders its work itself.
  void record_export(std::optional<Stream> stream);
  /// Whether the memory was imported or exported through DLPack.
  [[nodiscard]] bool is_shared();
  /// Whether the other library may use the memory in another stream than that of `queue`.
  [[nodiscard]] bool is_shared_outside(const Queue& queue);

 private:
  void update_dependencies();

  const std::shared_ptr<const void> owner_;
  const std::size_t bytes_;
  std::mutex mutex_;
  std::shared_ptr<Queue> home_;
  /// The stream that last wrote the memory, if there is one, and then the streams that have read it since.
  std::vector<std::shared_ptr<Queue>> users_;
  Dependencies dependencies_;
  /// A call that fails its own check writes nothing. So the dependencies of the elements that it should have
  /// overwritten are kept here, until its checks are known to have passed.
  Dependencies of_old_elements_, of_overwriting_call_;
  bool is_shared_ = false;
  bool is_used_in_unknown_stream_ = false;
};

}  // namespace raglan::gpu
