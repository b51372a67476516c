// SentencePiece's unigram model. The Viterbi algorithm finds the segmentation of a word with the highest
// total score.
#include "text/steps/unicode.h"
#include "text/subwords/models.h"

namespace raglan::text {
namespace {

struct Unigram {
  /// The best segmentation of a prefix of the word, and its last token.
  struct Best {
    double score = 0;
    std::int32_t id = no_id;
    std::uint32_t size = 0;
  };

  void operator()(std::string_view word, std::vector<Subword>& out) const {
    const std::vector<Best> best = best_segmentations(word);
    std::vector<Subword> backwards;
    for (std::size_t end = word.size(); end > 0; end -= best[end].size) {
      // Neighbouring unknown characters become one token.
      const bool fuses =
          best[end].id == unknown_id && !backwards.empty() && backwards.back().id == unknown_id;
      if (!fuses) backwards.push_back({best[end].id, end});
    }

    out.clear();
    for (std::size_t begin = 0; !backwards.empty(); begin = backwards.back().end, backwards.pop_back()) {
      Subword token = backwards.back();
      if (token.id == unknown_id) {
        const std::string_view text = word.substr(begin, token.end - begin);
        if (const std::int32_t id = vocabulary->id_of(text); id != no_id) {
          token.id = id;
        } else if (byte_fallback && add_byte_tokens(*vocabulary, text, begin, out)) {
          continue;
        }
      }
      out.push_back(token);
    }
  }

  [[nodiscard]] std::vector<Best> best_segmentations(std::string_view word) const {
    std::vector<Best> best(word.size() + 1);
    for (std::size_t begin = 0, end = 0; begin < word.size(); begin = end) {
      next_character(word, end);
      const auto offer = [&](std::size_t size, double score, std::int32_t id) {
        Best& known = best[begin + size];
        const double total = best[begin].score + score;
        if (known.size == 0 || total > known.score) {
          known = {total, required_unknown(id), static_cast<std::uint32_t>(size)};
        }
      };
      bool is_known = false;
      vocabulary->trie().for_each_prefix({}, word.substr(begin), [&](std::size_t size, std::int32_t id) {
        offer(size, scores[id], id);
        is_known = is_known || begin + size == end;
      });
      if (!is_known) offer(end - begin, unknown_score, unknown_id);
    }
    return best;
  }

  SharedVocabulary vocabulary;
  std::vector<double> scores;
  double unknown_score;
  std::int32_t unknown_id;
  bool byte_fallback;
};

}  // namespace

Model unigram(const SharedVocabulary& vocabulary, std::vector<double> scores, std::int32_t unknown_id,
              bool byte_fallback) {
  constexpr double unknown_penalty = 10;
  const double unknown_score = (scores.empty() ? 0 : std::ranges::min(scores)) - unknown_penalty;
  return Unigram{vocabulary, std::move(scores), unknown_score, unknown_id, byte_fallback};
}

}  // namespace raglan::text
