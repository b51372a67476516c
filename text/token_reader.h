#pragma once

#include "text/files/pipeline.h"
#include "text/subwords/word_cache.h"

namespace raglan::text {

struct Token {
  std::int32_t id;
  std::int32_t word;
  Origin origin;
};

/// What one thread uses for all its texts.
struct Worker {
  const Pipeline& pipeline;
  WordCache cache;
  Workspace workspace{};
};

/// Tokenizes a text a chunk at a time, so that the time and the memory follow the tokens that are kept.
///
/// A chunk is split into words together with some text on both sides. A word is accepted only if no text
/// further away could change it, so the tokens equal those from tokenizing the whole text at once. A chunk
/// doubles until it has such a word.
class TokenReader {
 public:
  /// It reads until it has more than `max_kept` tokens, or the text ends. It keeps the first `max_kept` in
  /// `kept`, or the last ones if `keeps_last`. With `keeps_last`, `may_skip` lets the reader skip the start
  /// of the text. The word ids are then wrong, and `count()` is only a lower bound.
  struct Options {
    std::int64_t max_kept;
    bool keeps_last, may_skip, trims_offsets;
  };

  TokenReader(Worker& worker, std::string_view text, const Options& options, std::vector<Token>& kept);

  /// The tokens that have been read so far.
  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Reads on until `count` is at least `wanted`. Returns false if the text ends before that.
  bool read_to(std::int64_t wanted);

 private:
  void read_last_tokens();
  void read_chunk(std::int64_t wanted);
  /// Splits the text from before `position_` up to `end`, and returns the words from `position_` on.
  std::span<const Piece> words_up_to(std::size_t end);
  [[nodiscard]] std::size_t begin_of(const Piece& word) const;
  void add_word(const Piece& word);
  void add_token(std::int32_t id, AlignedText text);
  [[nodiscard]] Origin trimmed(AlignedText token) const;

  Worker& worker_;
  const std::string_view text_;
  const Options options_;
  std::vector<Token>& kept_;
  std::size_t position_ = 0;  ///< The words that begin before this have been read.
  bool is_at_word_ = false;   ///< Whether a word is known to begin at `position_`.
  std::int64_t count_ = 0;
  std::int32_t words_ = 0;
};

}  // namespace raglan::text
