// libstdc++ rejects a pattern whose automaton has more states than this, which large counted repeats can
// cause.
#define _GLIBCXX_REGEX_STATE_LIMIT 1100  // NOLINT(bugprone-reserved-identifier)

#include <algorithm>
#include <ranges>
#include <regex>

#include "runtime/init/kind.h"

namespace raglan::init {

// The matcher is a template of these two types. If they were local to this file, the compiler would inline
// the whole matcher into its recursive function, whose stack frames would be several times larger.
// NOLINTBEGIN(misc-use-internal-linkage)

/// A private traits type gives this file its own regex instantiations, so the state limit is not shared with
/// the program that links the library.
struct RegexTraits : std::regex_traits<char> {};

/// Counts the characters that a match reads.
struct StepCounter {
  static constexpr int max_steps = 1 << 18;

  const std::string& pattern;
  int steps = 0;

  [[gnu::noinline]] const char& operator()(const char& c) {
    if (++steps > max_steps) {
      refuse(StatusCode::unsupported, "the pattern {} takes too long to match", in_quotes(pattern));
    }
    return c;  // NOLINT(bugprone-return-const-ref-from-parameter): it lies in the text.
  }
};

// NOLINTEND(misc-use-internal-linkage)

namespace {

// The standard library compiles and matches by recursion, so these limits keep its stack and time small.
constexpr std::size_t max_pattern_bytes = 256;
constexpr std::size_t max_name_bytes = 512;

using Regex = std::basic_regex<char, RegexTraits>;

#ifdef __GLIBCXX__
/// `__polynomial` turns off backtracking, which takes exponential time on a pattern such as `(a*)*b`.
constexpr auto syntax = Regex::ECMAScript | Regex::multiline | std::regex_constants::__polynomial;
#else
constexpr auto syntax = Regex::ECMAScript | Regex::multiline;
#endif

Regex compiled(const std::string& pattern) {
  if (pattern.size() > max_pattern_bytes) {
    refuse(StatusCode::unsupported, "the pattern {} has over {} bytes", in_quotes(pattern),
           max_pattern_bytes);
  }
  // libstdc++ 12 overflows as it reads a count or a back-reference of ten digits.
  if (std::regex_search(pattern, Regex(R"((\\|\{(\d*,)?)\d{10})"))) {
    refuse(StatusCode::unsupported, "the pattern {} has a number of over 9 digits", in_quotes(pattern));
  }
  try {
    return Regex(pattern, syntax);
  } catch (const std::regex_error& error) {
    if (error.code() == std::regex_constants::error_space ||
        error.code() == std::regex_constants::error_complexity) {
      refuse(StatusCode::unsupported, "the pattern {} has {}", in_quotes(pattern),
             error.code() == std::regex_constants::error_space
                 ? "too many parts with its counted repeats written out"
                 : "a back-reference");
    }
    refuse(StatusCode::invalid_argument, "the pattern {} is broken: {}", in_quotes(pattern), error.what());
  }
}

bool matches_start(const std::string& pattern, const std::string& name) {
  // libstdc++ mistakes the start of a lookahead for the start of the text, unless `match_prev_avail` lets it
  // read the previous character. So the name is matched as the second line of a text.
  const std::string text = "\n" + name;
  StepCounter counter{pattern};
  const auto counted = text | std::views::transform(std::ref(counter));
  return std::regex_search(counted.begin() + 1, counted.end(), compiled(pattern),
                           std::regex_constants::match_continuous | std::regex_constants::match_prev_avail);
}

void check(const Mixed& mixed) {
  if (mixed.patterns.size() != mixed.initializers.size()) {
    refuse(StatusCode::invalid_argument, "it has {} pattern{s} and {} initializer{s}, expected as many",
           mixed.patterns.size(), mixed.initializers.size());
  }
  std::ranges::for_each(mixed.patterns, compiled);
}

Fill prepare(const Mixed& mixed, const Request& request) {
  if (!request.options.name) {
    refuse(StatusCode::invalid_argument, "name is missing, and it picks the initializer");
  }
  const std::string& name = *request.options.name;
  if (name.size() > max_name_bytes) {
    refuse(StatusCode::too_large, "name has {} bytes, but the limit is {}", name.size(), max_name_bytes);
  }
  if (name.find_first_of("\r\n") != std::string::npos) {
    refuse(StatusCode::invalid_argument, "the name {} has a line break", in_quotes(name));
  }
  const auto winner = std::ranges::find_if(
      mixed.patterns, [&](const std::string& pattern) { return matches_start(pattern, name); });
  if (winner == mixed.patterns.end()) {
    refuse(StatusCode::invalid_argument,
           "no pattern matches the start of the name {}; end the patterns with \".*\"", in_quotes(name));
  }
  return prepare_by_name(mixed.initializers[winner - mixed.patterns.begin()], request);
}

}  // namespace

constinit const Kind Mixed::kind = kind_of<Mixed, prepare, check>();

}  // namespace raglan::init
