#pragma once

#include <raglan/lod.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <vector>

namespace raglan {

/// Caches the plans (index tables on a GPU) that were built from a LoD level, a rank table or a shape. Each
/// stream has its own plans, so no stream waits for another's upload.
class DevicePlans {
 public:
  /// What a plan depends on, besides the level or the table that caches it.
  struct Parameters {
    Lod lod{};
    std::array<std::int64_t, 2> sizes{};  ///< Such as a stride, or a count and a length.
    /// The table itself, if the host rebuilds it in every call. An equal table is not uploaded again.
    std::vector<std::int32_t> contents{};

    bool operator==(const Parameters&) const = default;
  };

  struct Key {
    const void* queue;  ///< The plan keeps this queue alive.
    const void* kind;
    Parameters parameters;

    bool operator==(const Key&) const = default;
  };

  std::shared_ptr<const void> find_or_make(const Key& key, const auto& make) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end()) return std::ranges::rotate(found, found + 1, entries_.end()).begin()->plan;
    entries_.push_back({key, make()});
    if (entries_.size() > max_entries) entries_.erase(entries_.begin());
    return entries_.back().plan;
  }

  void clear() {
    std::vector<Entry> dropped;  // The plans are destroyed after the lock is released.
    const std::scoped_lock lock(mutex_);
    dropped.swap(entries_);
  }

 private:
  /// There is no limit to the number of different `Parameters`, so the least recently used plans are evicted.
  static constexpr std::size_t max_entries = 64;

  struct Entry {
    Key key;
    std::shared_ptr<const void> plan;
  };

  mutable std::recursive_mutex mutex_;  // Building one plan may look up another.
  mutable std::vector<Entry> entries_;
};

}  // namespace raglan
