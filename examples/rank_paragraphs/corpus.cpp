#include "corpus.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

using raglan::Tensor;

namespace {

/// Returns 1 for equal words, 0.5 for words with one stem, and otherwise 0. Two words have one stem if they
/// start alike and differ only in a short ending.
float likeness_of(const std::string& a, const std::string& b) {
  if (a == b) return 1;
  const std::ptrdiff_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
  return shared >= 3 &&
                 std::max(std::ssize(a), std::ssize(b)) - shared <= std::min<std::ptrdiff_t>(shared - 1, 3)
             ? 0.5F
             : 0;
}

}  // namespace

Corpus::Corpus(const std::vector<Paragraph>& paragraphs) {
  std::vector<std::vector<int>> ids;
  for (const Paragraph& paragraph : paragraphs) {
    std::vector<int>& sequence = ids.emplace_back();
    for (const std::string& word : words_in(paragraph.text)) {
      sequence.push_back(vocabulary.try_emplace(word, vocabulary.size()).first->second);
    }
  }
  word_ids = *Tensor::from_sequences(ids);
}

Query::Query(const Corpus& corpus, const std::string& text) {
  const std::vector<std::string> words = words_in(text);
  const std::set<std::string> terms(words.begin(), words.end());
  if (terms.empty() || terms.size() > max_terms) {
    throw std::runtime_error("the query has " + std::to_string(terms.size()) + " words, expected 1 to " +
                             std::to_string(max_terms));
  }
  const std::int64_t width = std::ssize(terms);
  const std::int64_t paragraphs = corpus.word_ids.lod().sequences();

  likeness = *Tensor::empty(raglan::DType::float32, {std::ssize(corpus.vocabulary), width});
  const std::span<float> table = *likeness.mutable_values<float>();
  for (const auto& [word, id] : corpus.vocabulary) {
    std::ranges::transform(terms, &table[id * width],
                           [&](const std::string& term) { return likeness_of(word, term); });
  }

  const Tensor present =
      *raglan::sequence_pool(*raglan::lookup_table(corpus.word_ids, likeness), raglan::PoolType::max);
  const Tensor all = *present.with_lod(*raglan::Lod::from_lengths({{paragraphs}}));
  rarity = *raglan::reshape(*raglan::sequence_pool(all, raglan::PoolType::average), {width});
  for (float& share : *rarity.mutable_values<float>()) share = share > 0 ? std::log1p(1 / share) : 0;

  by_paragraph = *raglan::Lod::from_lengths({std::vector(paragraphs, width)});
}
