// The models of `tokenizers`, which cut a word into the tokens of a vocabulary.
#pragma once

#include "text/subwords/vocabulary.h"

namespace raglan::text {

/// A token, which starts in its word where the one before it ends.
struct Subword {
  std::int32_t id;
  std::size_t end;
};

/// Replaces the contents of `out` by the subwords of `word`, which is not empty.
using Model = std::function<void(std::string_view word, std::vector<Subword>& out)>;
using SharedVocabulary = std::shared_ptr<const Vocabulary>;

Model word_level(const SharedVocabulary& vocabulary, const std::string& unknown);

struct WordPieceOptions {
  std::string unknown;
  std::string continuing_prefix = "##";
  std::size_t max_characters = 100;  ///< A longer word is unknown.
};
Model word_piece(const SharedVocabulary& vocabulary, const WordPieceOptions& options);

struct BpeOptions {
  std::optional<std::string> unknown{};  ///< Without it, an unknown character is dropped.
  std::string continuing_prefix{}, end_suffix{};
  bool fuse_unknown = false, byte_fallback = false;
  bool ignore_merges = false;  ///< Whether a word that is in the vocabulary is always one token.
};
using Merge = std::pair<std::string_view, std::string_view>;
/// The earlier of two `merges` is applied first.
Model bpe(const SharedVocabulary& vocabulary, std::span<const Merge> merges, const BpeOptions& options);

/// `scores` has the log-probability of each id.
Model unigram(const SharedVocabulary& vocabulary, std::vector<double> scores, std::int32_t unknown_id,
              bool byte_fallback);

/// Returns `id`. A vocabulary with no unknown token is refused only here, when a text needs that token.
std::int32_t required_unknown(std::int32_t id);
/// Adds a token such as `<0x41>` for each byte of `text`, which starts at `start` in its word. It adds
/// nothing, and returns false, unless the vocabulary has them all.
bool add_byte_tokens(const Vocabulary& vocabulary, std::string_view text, std::size_t start,
                     std::vector<Subword>& out);

}  // namespace raglan::text
