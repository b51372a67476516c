#pragma once

#include "text/subwords/models.h"

namespace raglan::text {

/// Remembers the subwords of short words during one call. Most words of a text have occurred before.
class WordCache {
 public:
  /// The cache grows with the `text_bytes` that it is to serve, so that a short call does not pay to clear
  /// it.
  WordCache(const Model& model, std::size_t text_bytes)
      : model_(model), entries_(std::bit_floor(std::clamp<std::size_t>(text_bytes / 32, 1, 1 << 15))) {}

  /// The result is valid until the next call.
  std::span<const Subword> subwords_of(std::string_view word) {
    Entry& entry = entries_[std::hash<std::string_view>()(word) & (entries_.size() - 1)];
    if (word == std::string_view(entry.word.data(), entry.size)) {
      subwords_.resize(entry.count);
      for (std::size_t i = 0; i < entry.count; ++i) subwords_[i] = {entry.ids[i], entry.ends[i]};
      return subwords_;
    }
    model_(word, subwords_);
    if (word.size() > entry.word.size() || subwords_.size() > entry.ids.size()) return subwords_;
    entry.size = word.copy(entry.word.data(), word.size());
    entry.count = subwords_.size();
    for (std::size_t i = 0; i < entry.count; ++i) {
      entry.ids[i] = subwords_[i].id;
      entry.ends[i] = subwords_[i].end;
    }
    return subwords_;
  }

 private:
  /// An entry is as large as a cache line.
  struct Entry {
    std::array<std::int32_t, 6> ids;
    std::array<std::uint8_t, 6> ends;
    std::uint8_t count, size;
    std::array<char, 32> word;
  };

  const Model& model_;
  std::vector<Entry> entries_;
  std::vector<Subword> subwords_;
};

}  // namespace raglan::text
