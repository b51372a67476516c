#pragma once

#include <raglan/lod.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace raglan {

/// What a LoD's level or a rank table has had uploaded. Each stream has its own, so none waits for another.
class DevicePlans {
 public:
  struct Key {
    const void* queue;  ///< The plan keeps it alive.
    const void* kind;
    Lod subject;  ///< What else the plan depends on.

    bool operator==(const Key&) const = default;
  };

  std::shared_ptr<const void> find_or_make(const Key& key, const auto& make) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end()) return found->plan;
    entries_.push_back({key, make()});
    if (entries_.size() > most_entries) entries_.erase(entries_.begin());
    return entries_.back().plan;
  }

 private:
  /// One table may serve any number of LoDs, so the oldest plans make room.
  static constexpr std::size_t most_entries = 64;

  struct Entry {
    Key key;
    std::shared_ptr<const void> plan;
  };

  mutable std::recursive_mutex mutex_;  // One plan may be made of another.
  mutable std::vector<Entry> entries_;
};

}  // namespace raglan
