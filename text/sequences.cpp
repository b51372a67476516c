#include "text/sequences.h"

#include "runtime/core/lod_levels.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

const Template& template_for(const Pipeline& pipeline, const TokenizeOptions& options) {
  return options.second_texts ? pipeline.post_processor.pair : pipeline.post_processor.single;
}

std::int64_t count_special(const Template& items, const TokenizeOptions& options) {
  return options.add_special_tokens ? std::ranges::count(items, -1, &TemplateItem::text) : 0;
}

void check_text(const char* name, std::size_t index, std::string_view text, std::size_t prefix_bytes) {
  if (std::cmp_greater(prefix_bytes + text.size(), max_extent)) {
    refuse(StatusCode::too_large, "{}[{}] has {} bytes, but the limit is {}", name, index,
           prefix_bytes + text.size(), max_extent);
  }
  if (const auto invalid = first_invalid_byte(text)) {
    refuse(StatusCode::invalid_argument, "{}[{}] is not UTF-8 at byte {}", name, index, *invalid);
  }
}

/// Returns how many tokens each text of a pair keeps. The longer one is truncated first, and gets the extra
/// token of an odd budget.
std::array<std::int64_t, 2> share_budget(TokenReader& first, TokenReader& second, std::int64_t budget) {
  if (budget % 2 == 1 && std::min(first.count(), second.count()) > budget / 2) {
    // The longer text gets the odd token, but both counts are only lower bounds so far. So the text with
    // fewer tokens is read further, until one text ends and is known to be the shorter.
    const auto read_on = [](TokenReader& behind, const TokenReader& ahead) {
      const std::int64_t before = behind.count();
      behind.read_to(2 * ahead.count());
      return behind.count() > before;
    };
    while (first.count() <= second.count() ? read_on(first, second) : read_on(second, first)) {
    }
  }
  const std::int64_t shorter = std::min({first.count(), second.count(), budget / 2});
  const std::int64_t longer = std::min(std::max(first.count(), second.count()), budget - shorter);
  return first.count() <= second.count() ? std::array{shorter, longer} : std::array{longer, shorter};
}

/// Makes the offsets and the word numbers count from the end of `prefix`. Returns how many tokens the prefix
/// has. Its last space may belong to the text's first token.
std::size_t subtract_prefix_from_offsets(std::string_view prefix, std::span<Token> tokens) {
  if (prefix.empty()) return 0;
  const auto size = static_cast<std::int32_t>(prefix.size());
  const std::size_t visible = skip_whitespace_backwards(prefix, prefix.size());
  const auto own = std::ranges::find_if(tokens, [&](const Token& token) {
    return std::cmp_greater_equal(token.origin.begin, visible) || token.origin.end > size;
  });
  const std::int32_t first_word = own != tokens.end() ? own->word : 0;
  for (Token& token : std::span(tokens.begin(), own)) token = {.id = token.id, .word = -1, .origin = {0, 0}};
  for (Token& token : std::span(own, tokens.end())) {
    token.word -= first_word;
    token.origin = {std::max(token.origin.begin - size, 0), std::max(token.origin.end - size, 0)};
  }
  return own - tokens.begin();
}

void count_in_characters(std::string_view text, std::span<Token> tokens) {
  std::size_t bytes = 0;
  std::size_t characters = 0;
  // The offsets nearly always rise, so the cursor moves through the text about once.
  const auto convert = [&](std::int32_t& offset) {
    const auto [low, high] = std::minmax<std::size_t>({bytes, static_cast<std::size_t>(offset)});
    const std::size_t between = count_characters(text.substr(low, high - low));
    characters = bytes == low ? characters + between : characters - between;
    bytes = std::exchange(offset, static_cast<std::int32_t>(characters));
  };
  for (Token& token : tokens) {
    convert(token.origin.begin);
    convert(token.origin.end);
  }
}

}  // namespace

void SequenceBuilder::check(const Pipeline& pipeline, const TokenizeOptions& options) {
  if (const auto invalid = first_invalid_byte(options.prefix)) {
    refuse(StatusCode::invalid_argument, "the prefix is not UTF-8 at byte {}", *invalid);
  }
  if (options.overlap && !options.max_tokens) {
    refuse(StatusCode::invalid_argument, "overlap needs max_tokens");
  }
  if (!options.max_tokens) return;
  const std::int64_t special = count_special(template_for(pipeline, options), options);
  if (*options.max_tokens < special) {
    refuse(StatusCode::invalid_argument, "the limit of {} token{s} has no room for the {} special ones",
           *options.max_tokens, special);
  }
  if (options.overlap && (*options.overlap < 0 || *options.overlap >= *options.max_tokens - special)) {
    refuse(StatusCode::invalid_argument,
           "overlap is {}, expected 0 or more, and less than the {} tokens of text in a window",
           *options.overlap, *options.max_tokens - special);
  }
}

SequenceBuilder::SequenceBuilder(const Pipeline& pipeline, const TokenizeOptions& options,
                                 std::size_t text_bytes)
    : options_(options),
      template_(template_for(pipeline, options)),
      budget_(std::min(options.max_tokens.value_or(max_extent), max_extent) -
              count_special(template_, options)),
      worker_{pipeline, WordCache(pipeline.model, text_bytes)} {}

void SequenceBuilder::add(std::string_view text, std::size_t index, TokenColumns& out) {
  std::array texts{text, options_.second_texts ? (*options_.second_texts)[index] : ""};
  check_text("texts", index, texts[0], options_.prefix.size());
  check_text("second_texts", index, texts[1], 0);
  // The prefix is tokenized with the text, because a word may span the two.
  if (!options_.prefix.empty()) texts[0] = prefixed_.assign(options_.prefix).append(text);
  const bool has_offsets = options_.offsets != OffsetUnit::none;
  const bool keeps_last = worker_.pipeline.truncates_left && options_.max_tokens && !options_.overlap;
  const TokenReader::Options reading{
      .max_kept = options_.overlap ? max_extent : budget_,
      .keeps_last = keeps_last,
      .may_skip = !has_offsets && !options_.second_texts,
      .trims_offsets = has_offsets && worker_.pipeline.post_processor.trims_offsets};
  TokenReader first(worker_, texts[0], reading, tokens_[0]);
  TokenReader second(worker_, texts[1], reading, tokens_[1]);
  const std::size_t prefix_tokens = subtract_prefix_from_offsets(options_.prefix, tokens_[0]);
  texts[0] = text;
  for (const int i : {0, 1}) {
    if (options_.offsets == OffsetUnit::characters) count_in_characters(texts.at(i), tokens_.at(i));
  }
  if (options_.overlap) {
    add_windows(index, prefix_tokens, out);
    return;
  }

  const std::array<std::int64_t, 2> kept = share_budget(first, second, budget_);
  const auto kept_of = [&](int i) {
    const std::span<const Token> all = tokens_.at(i);
    return keeps_last ? all.last(kept.at(i)) : all.first(kept.at(i));
  };
  out.num_truncated += kept[0] < first.count() || kept[1] < second.count() ? 1 : 0;
  add_sequence({kept_of(0), kept_of(1)}, out);
}

void SequenceBuilder::add_windows(std::size_t index, std::size_t prefix_tokens, TokenColumns& out) const {
  // Every window repeats the first text of a pair, or else the prefix.
  const bool is_pair = options_.second_texts.has_value();
  const std::span<const Token> first = tokens_[0];
  const std::span<const Token> repeated = is_pair ? first : first.first(prefix_tokens);
  const std::span<const Token> cut = is_pair ? tokens_[1] : first.subspan(prefix_tokens);
  const std::int64_t room = budget_ - std::ssize(repeated);
  const std::int64_t overlap = options_.overlap.value_or(0);
  if (std::ssize(cut) > room && room <= overlap) {
    refuse(StatusCode::too_large,
           "{} has {} token{s}, and every window repeats it. That leaves room for {} more, but overlap is {}",
           is_pair ? format("the first text of pair {}", index) : "the prefix", repeated.size(),
           std::max<std::int64_t>(room, 0), overlap);
  }
  out.windows.push_back(0);
  std::vector<Token> window;
  for (std::int64_t begin = 0, end = -1; end < std::ssize(cut); begin = end - overlap) {
    end = std::min(begin + room, std::ssize(cut));
    window.assign(repeated.begin(), repeated.end());
    window.insert(window.end(), cut.begin() + begin, cut.begin() + end);
    const std::span<const Token> both = window;
    add_sequence(is_pair ? Parts{repeated, both.subspan(repeated.size())} : Parts{both, {}}, out);
    ++out.windows.back();
  }
}

void SequenceBuilder::add_sequence(const Parts& parts, TokenColumns& out) const {
  const std::size_t size_before = out.ids.size();
  for (const TemplateItem& item : template_) {
    if (item.text < 0 && !options_.add_special_tokens) continue;
    const Token special{.id = item.id, .word = -1, .origin = {0, 0}};
    for (const Token& token : item.text < 0 ? std::span(&special, 1) : parts.at(item.text)) {
      out.ids.push_back(token.id);
      if (options_.offsets == OffsetUnit::none) continue;
      out.offsets.insert(out.offsets.end(), {token.origin.begin, token.origin.end});
      out.word_ids.push_back(token.word);
      out.sequence_ids.push_back(item.text);
    }
    out.types.resize(out.ids.size(), item.type);
  }
  out.lengths.push_back(static_cast<std::int64_t>(out.ids.size() - size_before));
}

}  // namespace raglan::text
