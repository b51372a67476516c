#include "score.h"

#include <algorithm>
#include <cmath>

using raglan::PoolType;
using raglan::Tensor;

/// The match density above which a term earns no more points: one match in 25 words, or two in 100.
constexpr float cap = 0.2F;

Tensor score(const Corpus& corpus, const Query& query) {
  const Tensor matches = *raglan::lookup_table(corpus.word_ids, query.likeness);  // [words, terms]
  const Tensor density = *raglan::sequence_pool(matches, PoolType::sqrt);         // [paragraphs, terms]
  const Tensor points = *raglan::elementwise_mul(*raglan::clip(density, 0, cap), query.rarity);
  return *raglan::sequence_pool(*raglan::reshape(points, {-1})->with_lod(query.by_paragraph), PoolType::sum);
}

std::vector<float> score_with_plain_loops(const Corpus& corpus, const Query& query) {
  const std::span<const int> ids = *corpus.word_ids.values<int>();
  const std::span<const std::int64_t> offsets = corpus.word_ids.lod().offsets(0);
  const std::span<const float> likeness = *query.likeness.values<float>();
  const std::span<const float> rarity = *query.rarity.values<float>();
  const std::size_t terms = rarity.size();

  std::vector<float> scores(offsets.size() - 1);
  std::vector<float> matches(terms);
  for (std::size_t p = 0; p < scores.size(); ++p) {
    std::ranges::fill(matches, 0.0F);
    for (std::int64_t word = offsets[p]; word < offsets[p + 1]; ++word) {
      for (std::size_t term = 0; term < terms; ++term) matches[term] += likeness[ids[word] * terms + term];
    }
    const float root = std::sqrt(std::max(static_cast<float>(offsets[p + 1] - offsets[p]), 1.0F));
    for (std::size_t term = 0; term < terms; ++term) {
      scores[p] += std::min(matches[term] / root, cap) * rarity[term];
    }
  }
  return scores;
}
