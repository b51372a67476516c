#include "text/steps/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <vector>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

std::string message_of(int error) {
  std::array<PCRE2_UCHAR, 128> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

/// Returns PCRE2's spelling of an escape that Oniguruma defines differently, or else the escape itself.
std::string translated_escape(std::string_view escape, bool is_in_class) {
  constexpr std::string_view in_word = R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc})";
  // Outside a class, Oniguruma also counts the superscripts and fractions of Latin-1.
  const std::string word = format("[{}²³¹¼½¾]", in_word);
  if (escape == R"(\s)") return R"(\p{White_Space})";
  if (escape == R"(\S)") return R"(\P{White_Space})";
  if (escape == R"(\h)") return is_in_class ? "0-9A-Fa-f" : "[0-9A-Fa-f]";
  if (escape == R"(\w)") return is_in_class ? std::string(in_word) : word;
  if (is_in_class) return std::string(escape);
  if (escape == R"(\H)") return "[^0-9A-Fa-f]";
  if (escape == R"(\W)") return "[^" + word.substr(1);
  if (escape == R"(\b)") return format("(?(?<={})(?!{})|(?={}))", word, word, word);
  if (escape == R"(\B)") return format("(?(?<={})(?={})|(?!{}))", word, word, word);
  return std::string(escape);
}

/// Returns the character, the escape or the count in braces that starts `rest`.
std::string_view first_token(std::string_view rest) {
  std::size_t end = rest[0] == '\\' && rest.size() > 1 ? 1 : 0;
  next_character(rest, end);
  const bool has_braces =
      rest.starts_with(R"(\p{)") || rest.starts_with(R"(\P{)") || rest.starts_with(R"(\x{)");
  const std::size_t close = has_braces       ? rest.find('}')
                            : rest[0] == '{' ? rest.find_first_not_of("0123456789,", 1)
                                             : 0;
  return rest.substr(0, close > 1 && close < rest.size() && rest[close] == '}' ? close + 1 : end);
}

void check_implemented(std::string_view rest, std::string_view token, bool is_in_class) {
  const bool combines_classes =
      token == "[" || token == R"(\W)" || token == R"(\H)" || rest.starts_with("&&");
  if (token == R"(\C)" || (is_in_class && combines_classes)) {
    refuse(StatusCode::unsupported, "its regular expression has {}, which is not implemented",
           in_quotes(rest));
  }
}

/// Rewrites what Oniguruma and PCRE2 read differently.
std::string translated(std::string_view pattern) {
  std::string result;
  bool is_in_class = false;
  // For each open group, this has the place in `result` where its latest item starts.
  std::vector<std::size_t> item_starts{0};
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::string_view token = first_token(rest);
    check_implemented(rest, token, is_in_class);
    rest.remove_prefix(token.size());
    if (is_in_class) {
      result += translated_escape(token, true);
      is_in_class = token != "]" || result.ends_with("[]") || result.ends_with("[^]");
    } else if (token.size() > 1 && token[0] == '{') {
      result += token[1] == ',' ? format("{}{}", "{0", token.substr(1)) : std::string(token);
      // In Oniguruma a plus after a count repeats it, and in PCRE2 it would make it possessive.
      if (rest.starts_with('+')) result.insert(item_starts.back(), "(?:").push_back(')');
    } else if (token == ")" && item_starts.size() > 1) {
      result += token;
      item_starts.pop_back();
    } else {
      item_starts.back() = result.size();
      if (token == "(") item_starts.push_back(result.size());
      // Oniguruma's flag m lets a dot match a line break.
      const bool is_flag = token == "m" && (result.ends_with("(?") || result.ends_with("(?i"));
      result += is_flag ? "s" : translated_escape(token, false);
      is_in_class = token == "[";
    }
  }
  return result;
}

}  // namespace

Regex::Regex(std::string_view pattern) : Regex(translated(pattern), PCRE2_UCP | PCRE2_MULTILINE) {}

Regex Regex::literal(std::string_view text) { return {text, PCRE2_LITERAL}; }

Regex::Regex(std::string_view pattern, unsigned options) {
  int error = 0;
  PCRE2_SIZE position = 0;
  const std::string text(pattern);
  pcre2_code* const code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.c_str()), text.size(),
                                         options | PCRE2_UTF, &error, &position, nullptr);
  if (code == nullptr && error == PCRE2_ERROR_HEAP_FAILED) throw std::bad_alloc();
  if (code == nullptr) {
    refuse(StatusCode::unsupported, "its regular expression {} does not compile: {}", in_quotes(pattern),
           message_of(error));
  }
  code_.reset(code, pcre2_code_free);
  // Where executable memory is forbidden this fails, and PCRE2 interprets the expression.
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
}

std::optional<std::pair<std::size_t, std::size_t>> Regex::find(std::string_view text, std::size_t start,
                                                               bool is_first, Scratch& scratch) const {
  if (!scratch.match_ || !scratch.context_) {
    scratch.match_.reset(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    scratch.context_.reset(pcre2_match_context_create(nullptr), pcre2_match_context_free);
    if (!scratch.match_ || !scratch.context_) throw std::bad_alloc();
  }
  // The limit stops an expression that backtracks without end, but not a linear one on a long text.
  pcre2_set_match_limit(scratch.context_.get(),
                        std::min<std::size_t>(1'000'000 + 64 * text.size(), UINT32_MAX));
  const auto match = [&](unsigned options) {
    return pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), start,
                       options | PCRE2_NO_UTF_CHECK, scratch.match_.get(), scratch.context_.get());
  };
  int result = match(0);
  if (result == PCRE2_ERROR_JIT_STACKLIMIT) result = match(PCRE2_NO_JIT);
  if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (result == PCRE2_ERROR_NOMEMORY) throw std::bad_alloc();
  if (result < 0) {
    refuse(StatusCode::too_large, "the tokenizer's regular expression failed: {}", message_of(result));
  }

  const PCRE2_SIZE* const range = pcre2_get_ovector_pointer(scratch.match_.get());
  if (is_first || range[1] > start) return std::pair(range[0], range[1]);
  // Oniguruma skips an empty match that touches the match before it.
  if (start == text.size()) return std::nullopt;
  next_character(text, start);
  return find(text, start, true, scratch);
}

}  // namespace raglan::text
