// The job, twice. A paragraph earns points for each term of the query: more where the term is rare and comes
// often for the paragraph's length, but only up to a cap, so that covering the query beats repeating a word.
#pragma once

#include <vector>

#include "corpus.h"

/// [paragraphs]
raglan::Tensor score(const Corpus& corpus, const Query& query);

std::vector<float> score_with_plain_loops(const Corpus& corpus, const Query& query);
