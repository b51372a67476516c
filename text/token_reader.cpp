#include "text/token_reader.h"

#include <limits>

#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

constexpr std::int64_t all_tokens = std::numeric_limits<std::int64_t>::max();

/// Guesses how many bytes hold that many tokens. The upper limit keeps a chunk's pieces in the cache.
std::size_t bytes_for(std::int64_t tokens) { return 6 * std::clamp<std::int64_t>(tokens, 64, 2048); }

}  // namespace

TokenReader::TokenReader(Worker& worker, std::string_view text, const Options& options,
                         std::vector<Token>& kept)
    : worker_(worker), text_(text), options_(options), kept_(kept) {
  kept_.clear();
  if (options.keeps_last) {
    read_last_tokens();
  } else {
    read_to(options.max_kept + 1);
  }
}

bool TokenReader::read_to(std::int64_t wanted) {
  while (count_ < wanted && position_ < text_.size()) read_chunk(wanted);
  return count_ >= wanted;
}

void TokenReader::read_last_tokens() {
  const bool skips = options_.may_skip && !worker_.pipeline.counts_from_start;
  for (std::size_t tail = bytes_for(options_.max_kept);; tail *= 4) {
    // How digits are grouped can depend on where their run starts, so the reading starts at whitespace.
    const std::size_t space =
        skips && tail < text_.size() ? text_.find_last_of(" \n", text_.size() - tail) : 0;
    const std::size_t start = space == std::string_view::npos ? 0 : skip_whitespace_backwards(text_, space);
    tail = std::max(tail, text_.size() - start);
    position_ = start;
    is_at_word_ = false;
    count_ = words_ = 0;
    kept_.clear();
    read_to(all_tokens);
    if (start == 0 || count_ > options_.max_kept) break;
  }
  kept_.erase(kept_.begin(), kept_.end() - std::min(options_.max_kept, std::ssize(kept_)));
}

std::size_t TokenReader::begin_of(const Piece& word) const {
  return worker_.workspace.pieces.origins[word.begin].begin;
}

std::span<const Piece> TokenReader::words_up_to(std::size_t end) {
  Workspace& work = worker_.workspace;
  for (std::size_t margin = worker_.pipeline.reach;; margin *= 2) {
    const bool is_whole = position_ <= margin || worker_.pipeline.counts_from_start;
    work.start(text_, is_whole ? 0 : character_start(text_, position_ - margin), end);
    for (const Step& step : worker_.pipeline.steps) step(work);
    const std::span<const Piece> words = work.pieces.list;
    const auto first =
        std::ranges::find_if(words, [&](const Piece& word) { return begin_of(word) >= position_; });
    // The text before `position_` starts in mid-word, and a step may have prepended to it. So the split is
    // trusted only if at least two words precede `position_`.
    const bool is_synchronized = first - words.begin() >= 2 &&
                                 (!is_at_word_ || (first != words.end() && begin_of(*first) == position_));
    if (is_whole || is_synchronized) return {first, words.end()};
  }
}

void TokenReader::read_chunk(std::int64_t wanted) {
  const std::size_t reach = worker_.pipeline.reach;
  // If each chunk must start at the start of the text, the chunks double so that the total time stays linear.
  std::size_t size = std::max(bytes_for(wanted - count_), worker_.pipeline.counts_from_start ? position_ : 0);
  for (;; size *= 2) {
    const std::size_t end = character_start(text_, std::min(position_ + size + reach, text_.size()));
    const std::span<const Piece> words = words_up_to(end);
    std::size_t accepted_end = end;
    if (end < text_.size()) {
      // Stop before trailing whitespace and the last word: a later added token with `lstrip` may absorb the
      // whitespace, and the word may continue past the chunk.
      const std::size_t limit = skip_whitespace_backwards(text_, character_start(text_, end - reach));
      const auto after =
          std::ranges::find_if(words, [&](const Piece& word) { return begin_of(word) >= limit; });
      if (after == words.begin() || begin_of(after[-1]) == begin_of(words[0])) continue;
      accepted_end = begin_of(after[-1]);
    }
    // One character can become several words, and the reading never stops between those.
    for (std::size_t last_begin = position_; const Piece& word : words) {
      const std::size_t begin = begin_of(word);
      if (begin >= accepted_end || (count_ >= wanted && begin > last_begin)) {
        accepted_end = begin;
        break;
      }
      add_word(word);
      last_begin = begin;
    }
    position_ = accepted_end;
    is_at_word_ = true;
    return;
  }
}

void TokenReader::add_word(const Piece& word) {
  const AlignedText text = worker_.workspace.pieces.text_of(word);
  if (word.added_id != no_id) {
    add_token(word.added_id, text);
  } else {
    for (std::size_t begin = 0; const Subword& subword : worker_.cache.subwords_of(text.bytes)) {
      // With byte fallback the ends may be out of order, or past the word.
      const std::size_t end = std::min(subword.end, text.bytes.size());
      add_token(subword.id, text.slice(std::min(begin, end - 1), end));
      begin = end;
    }
  }
  ++words_;
}

void TokenReader::add_token(std::int32_t id, AlignedText text) {
  if (options_.keeps_last && std::ssize(kept_) > 2 * options_.max_kept) {
    kept_.erase(kept_.begin(), kept_.end() - options_.max_kept);
  }
  if (options_.keeps_last || count_ < options_.max_kept) {
    kept_.push_back(
        {id, words_, options_.trims_offsets ? trimmed(text) : text.origin_of(0, text.bytes.size())});
  }
  ++count_;
}

Origin TokenReader::trimmed(AlignedText token) const {
  // The byte-level alphabet spells a space as U+0120.
  int characters = 0;
  int leading = 0;
  int trailing = 0;
  const std::string_view bytes = token.bytes;
  const bool is_whole_characters = !first_invalid_byte(bytes);
  for (std::size_t position = 0; is_whole_characters && position < bytes.size(); ++characters) {
    const Character c = next_character(bytes, position);
    const bool is_space = c == Character{U'Ġ'} || is_whitespace(c);
    leading += is_space && leading == characters ? 1 : 0;
    trailing = is_space ? trailing + 1 : 0;
  }
  const Origin whole = token.origin_of(0, bytes.size());
  const bool is_first = count_ == 0 || whole.begin == 0;
  if (is_first && leading == 1 && worker_.pipeline.post_processor.keeps_prefix_space) leading = 0;
  std::size_t begin = whole.begin;
  std::size_t end = whole.end;
  for (; leading > 0 && begin < end; --leading) next_character(text_, begin);
  for (; trailing > 0 && begin < end; --trailing) end = character_start(text_, end - 1);
  return {static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end)};
}

}  // namespace raglan::text
