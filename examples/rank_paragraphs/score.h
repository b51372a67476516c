// The scoring, written once with Raglan and once with plain loops. A paragraph earns points for each term of
// the query: more if the term is rare in the corpus and frequent for the paragraph's length. Each term's
// points are capped, so that covering the query beats repeating a word.
#pragma once

#include <vector>

#include "corpus.h"

/// Returns one score for each paragraph.
raglan::Tensor score(const Corpus& corpus, const Query& query);

std::vector<float> score_with_plain_loops(const Corpus& corpus, const Query& query);
