#include "text/steps/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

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

/// Rewrites the classes that Oniguruma defines by other properties than PCRE2 does.
std::string translated(std::string_view pattern) {
  constexpr std::string_view word = R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc})";
  std::string result;
  bool is_in_class = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::string_view token = rest.substr(0, rest[0] == '\\' ? 2 : 1);
    const bool differs =
        token == R"(\h)" || token == R"(\H)" || token == R"(\b)" || token == R"(\B)" || token == R"(\C)" ||
        (is_in_class ? token == "[" || token == R"(\W)" || rest.starts_with("&&")
                     : rest.starts_with("(?m") || rest.starts_with("{,") ||
                           (rest.starts_with("}+") && !result.empty() && std::isdigit(result.back()) != 0));
    if (differs) {
      refuse(StatusCode::unsupported, "its regular expression has {}, which is not implemented",
             in_quotes(rest));
    }
    if (token == R"(\s)" || token == R"(\S)") {
      result += token == R"(\s)" ? R"(\p{White_Space})" : R"(\P{White_Space})";
    } else if (token == R"(\w)" || token == R"(\W)") {
      result += is_in_class ? std::string(word) : format("[{}{}]", token == R"(\W)" ? "^" : "", word);
    } else {
      result += token;
    }
    is_in_class = token == "[" || (is_in_class && token != "]");
    rest.remove_prefix(token.size());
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
  if (result < 0)
    refuse(StatusCode::too_large, "the tokenizer's regular expression failed: {}", message_of(result));

  const PCRE2_SIZE* const range = pcre2_get_ovector_pointer(scratch.match_.get());
  if (is_first || range[1] > start) return std::pair(range[0], range[1]);
  // Oniguruma skips an empty match that touches the match before it.
  if (start == text.size()) return std::nullopt;
  next_character(text, start);
  return find(text, start, true, scratch);
}

}  // namespace raglan::text
