#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace raglan::text {

/// A map from unsigned integers, with open addressing. It serves the inner loops of tokenizing, where
/// `std::unordered_map` would follow a pointer for each lookup. No key may have all its bits set.
template <class Key, class Value>
class HashTable {
 public:
  [[nodiscard]] const Value* find(Key key) const {
    const Entry& entry = entries_[slot_of(key)];
    return entry.key == key ? &entry.value : nullptr;
  }

  /// Adds `value` if the key is new. The reference is valid until the next call.
  Value& find_or_add(Key key, const Value& value) {
    if (2 * size_ >= entries_.size()) grow();
    Entry& entry = entries_[slot_of(key)];
    if (entry.key != key) {
      entry = {key, value};
      ++size_;
    }
    return entry.value;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  static constexpr Key unused = ~Key{0};

  struct Entry {
    Key key = unused;
    Value value{};
  };

  [[nodiscard]] std::size_t slot_of(Key key) const {
    const std::size_t mask = entries_.size() - 1;
    std::size_t slot = key * 0x9e37'79b9'7f4a'7c15 >> std::countl_zero(mask);
    while (entries_[slot].key != key && entries_[slot].key != unused) slot = (slot + 1) & mask;
    return slot;
  }

  void grow() {
    std::vector<Entry> old(2 * entries_.size());
    old.swap(entries_);
    for (const Entry& entry : old) {
      if (entry.key != unused) entries_[slot_of(entry.key)] = entry;
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(16);
  std::size_t size_ = 0;
};

}  // namespace raglan::text
