// Byte-pair encoding. A heap holds the merges that are possible, so a word of n characters takes n log n.
#include <queue>

#include "runtime/core/wording.h"
#include "text/steps/unicode.h"
#include "text/subwords/models.h"

namespace raglan::text {
namespace {

class Bpe {
 public:
  Bpe(SharedVocabulary vocabulary, std::span<const Merge> merges, BpeOptions options)
      : vocabulary_(std::move(vocabulary)), options_(std::move(options)) {
    for (std::uint32_t rank = 0; const auto& [left, right] : merges) {
      std::string both(left);
      both += right.substr(std::min(options_.continuing_prefix.size(), right.size()));
      const Rule rule{rank++, required_id(both)};
      rules_.find_or_add(pair_of(required_id(left), required_id(right)), rule) = rule;
    }
  }

  void operator()(std::string_view word, std::vector<Subword>& out) const {
    out.clear();
    if (const std::int32_t id = options_.ignore_merges ? vocabulary_->id_of(word) : no_id; id != no_id) {
      out.push_back({id, word.size()});
      return;
    }
    add_characters(word, out);
    merge(out);
  }

 private:
  struct Rule {
    std::uint32_t rank;
    std::int32_t id;
  };

  static std::uint64_t pair_of(std::uint32_t left, std::uint32_t right) {
    return std::uint64_t{left} << 32 | right;
  }

  [[nodiscard]] std::int32_t required_id(std::string_view token) const {
    const std::int32_t id = vocabulary_->id_of(token);
    if (id == no_id) {
      refuse(StatusCode::invalid_file, "its merges need {}, which is not in its vocabulary",
             in_quotes(token));
    }
    return id;
  }

  void add_characters(std::string_view word, std::vector<Subword>& out) const {
    std::string spelling;
    std::size_t unknown_end = 0;  // It is above 0 while an unknown token waits to be added.
    const auto add_unknown = [&] {
      if (unknown_end == 0 || !options_.unknown) return;
      out.push_back({required_unknown(vocabulary_->id_of(*options_.unknown)), std::exchange(unknown_end, 0)});
    };
    for (std::size_t begin = 0, end = 0; begin < word.size(); begin = end) {
      next_character(word, end);
      spelling = begin > 0 ? std::string_view(options_.continuing_prefix) : "";
      spelling += word.substr(begin, end - begin);
      if (end == word.size()) spelling += options_.end_suffix;
      if (const std::int32_t id = vocabulary_->id_of(spelling); id != no_id) {
        add_unknown();
        out.push_back({id, end});
      } else if (!options_.byte_fallback || !add_byte_tokens(*vocabulary_, spelling, begin, out)) {
        if (!options_.fuse_unknown) add_unknown();
        unknown_end = end;
      }
    }
    add_unknown();
  }

  void merge(std::vector<Subword>& symbols) const {
    // The symbols form a linked list. One that has been merged into the one before it has no id.
    struct Links {
      std::size_t previous, next;
    };
    std::vector<Links> links(symbols.size());
    const auto rule_at = [&](std::size_t left) -> const Rule* {
      if (left >= symbols.size() || symbols[left].id == no_id || links[left].next == symbols.size()) {
        return nullptr;
      }
      return rules_.find(pair_of(symbols[left].id, symbols[links[left].next].id));
    };
    using Candidate =
        std::tuple<std::uint32_t, std::size_t, std::int32_t>;  // The rank, the position, the new id.
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto consider = [&](std::size_t left) {
      if (const Rule* rule = rule_at(left)) candidates.emplace(rule->rank, left, rule->id);
    };
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      links[i] = {i - 1, i + 1};
      consider(i);
    }

    while (!candidates.empty()) {
      const auto [rank, left, id] = candidates.top();
      candidates.pop();
      // An earlier merge may have taken either symbol.
      if (const Rule* rule = rule_at(left); rule == nullptr || rule->id != id) continue;
      const std::size_t right = links[left].next;
      symbols[left] = {id, symbols[right].end};
      symbols[right].id = no_id;
      links[left].next = links[right].next;
      if (links[left].next < symbols.size()) links[links[left].next].previous = left;
      consider(links[left].previous);
      consider(left);
    }
    std::erase_if(symbols, [](const Subword& symbol) { return symbol.id == no_id; });
  }

  SharedVocabulary vocabulary_;
  BpeOptions options_;
  HashTable<std::uint64_t, Rule> rules_;
};

}  // namespace

Model bpe(const SharedVocabulary& vocabulary, std::span<const Merge> merges, const BpeOptions& options) {
  return Bpe(vocabulary, merges, options);
}

}  // namespace raglan::text
