// Turns the words of the corpus and of the query into tensors.
#pragma once

#include <raglan/raglan.h>

#include <string>
#include <unordered_map>
#include <vector>

#include "text.h"

struct Corpus {
  explicit Corpus(const std::vector<Paragraph>& paragraphs);

  std::unordered_map<std::string, int> vocabulary;
  raglan::Tensor word_ids;  ///< [words], with a sequence for each paragraph.
};

struct Query {
  static constexpr int max_terms = 64;

  /// Throws if `text` has no words, or too many.
  Query(const Corpus& corpus, const std::string& text);

  raglan::Tensor likeness;   ///< [vocabulary, terms]: 1 for the term itself, 0.5 for a word with its stem.
  raglan::Tensor rarity;     ///< [terms]: higher for a term that fewer paragraphs have.
  raglan::Lod by_paragraph;  ///< Cuts [paragraphs * terms] into a sequence for each paragraph.
};
