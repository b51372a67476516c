#pragma once

#include "text/steps/trie.h"

namespace raglan::text {

/// The tokens and their ids, in both directions.
class Vocabulary {
 public:
  /// Longer tokens would make the search at each position of a text slow.
  static constexpr std::size_t max_token_bytes = 4096;
  static constexpr std::int64_t max_id = (1 << 24) - 1;

  /// If a token is added twice, the later id is the one that it gets.
  void add(std::string_view token, std::int64_t id) {
    if (id < 0 || id > max_id) {
      refuse(StatusCode::invalid_file, "it has the id {}, expected 0 to {}", id, max_id);
    }
    if (token.size() > max_token_bytes) {
      refuse(StatusCode::too_large, "its token {} has {} bytes, but the limit is {}", id, token.size(),
             max_token_bytes);
    }
    size_ += trie_.set(token, static_cast<std::int32_t>(id)) ? 1 : 0;
    end_of_ids_ = std::max(end_of_ids_, id + 1);
    const Spelling spelling{spellings_.size(), token.size()};
    spellings_ += token;
    by_id_.find_or_add(id, spelling) = spelling;
  }

  [[nodiscard]] const Trie& trie() const { return trie_; }
  /// Returns `no_id` if there is no such token.
  [[nodiscard]] std::int32_t id_of(std::string_view token) const { return trie_.find(token); }
  [[nodiscard]] std::optional<std::string_view> token_of(std::int64_t id) const {
    const Spelling* found = id >= 0 && id <= max_id ? by_id_.find(id) : nullptr;
    if (found == nullptr) return std::nullopt;
    return std::string_view(spellings_).substr(found->start, found->size);
  }

  /// The number of different tokens.
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t end_of_ids() const { return end_of_ids_; }

 private:
  struct Spelling {
    std::size_t start, size;
  };

  Trie trie_;
  std::string spellings_;
  HashTable<std::uint32_t, Spelling> by_id_;
  std::int64_t size_ = 0, end_of_ids_ = 0;
};

}  // namespace raglan::text
