#pragma once

#include <string_view>

#include "runtime/core/refuse.h"
#include "text/steps/hash_table.h"
#include "text/steps/pieces.h"

namespace raglan::text {

/// A map from strings to ids, which also finds the keys that a text starts with.
class Trie {
 public:
  struct Node {
    std::uint32_t number = 0;  ///< 0 is the root.
    std::int32_t id = no_id;
  };

  /// Returns whether the key is new. An empty key is never found.
  bool set(std::string_view key, std::int32_t id) {
    Node* node = &root_;
    for (const char byte : key) {
      if (edges_.size() == max_nodes) {
        refuse(StatusCode::too_large, "its tokens have more than {} different prefixes", max_nodes);
      }
      node = &edges_.find_or_add(edge(*node, byte), {static_cast<std::uint32_t>(edges_.size() + 1)});
    }
    return std::exchange(node->id, id) == no_id;
  }

  /// Returns the node that `key` leads to from `from`, or nothing if no key goes that way.
  [[nodiscard]] std::optional<Node> follow(Node from, std::string_view key) const {
    for (const char byte : key) {
      const Node* next = edges_.find(edge(from, byte));
      if (next == nullptr) return std::nullopt;
      from = *next;
    }
    return from;
  }

  [[nodiscard]] std::int32_t find(std::string_view key) const { return follow({}, key).value_or(Node()).id; }

  /// Calls `visit(size, id)` for each key that `text` starts with, shortest first.
  void for_each_prefix(Node from, std::string_view text, const auto& visit) const {
    const Node* node = &from;
    for (std::size_t size = 1; size <= text.size(); ++size) {
      node = edges_.find(edge(*node, text[size - 1]));
      if (node == nullptr) return;
      if (node->id != no_id) visit(size, node->id);
    }
  }

  /// Returns the size and the id of the longest such key, or a size of 0.
  [[nodiscard]] std::pair<std::size_t, std::int32_t> longest_prefix(Node from, std::string_view text) const {
    std::pair<std::size_t, std::int32_t> longest{0, no_id};
    for_each_prefix(from, text, [&](std::size_t size, std::int32_t id) { longest = {size, id}; });
    return longest;
  }

 private:
  static constexpr std::size_t max_nodes = (1 << 24) - 2;

  static std::uint32_t edge(Node from, char byte) {
    return from.number << 8 | static_cast<unsigned char>(byte);
  }

  Node root_;
  HashTable<std::uint32_t, Node> edges_;
};

}  // namespace raglan::text
