#include <algorithm>
#include <charconv>
#include <regex>

#include "runtime/init/kind.h"

namespace raglan::init {
namespace {

// The standard library compiles and matches by recursion, so these limits keep its stack and time small.
constexpr std::size_t most_pattern_bytes = 256;
constexpr std::size_t most_name_bytes = 512;
constexpr std::int64_t most_repeats = 256;
constexpr int most_lookaheads = 2;

#ifdef __GLIBCXX__
/// Without backtracking, which takes exponential time on a pattern such as `(a*)*b`.
constexpr auto syntax = std::regex::ECMAScript | std::regex_constants::__polynomial;
#else
constexpr auto syntax = std::regex::ECMAScript;
#endif

void check_limits(std::string_view pattern) {
  if (pattern.size() > most_pattern_bytes) {
    refuse(StatusCode::too_large, "the pattern {} has over {} bytes", in_quotes(pattern), most_pattern_bytes);
  }
  double repeats = 1;
  int lookaheads = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view rest = pattern.substr(i);
    if (rest.starts_with("(?=") || rest.starts_with("(?!")) ++lookaheads;
    if (!rest.starts_with('{')) continue;
    // The last number of {n}, {n,} or {n,m}.
    std::string_view count = rest.substr(1, rest.find_first_not_of("0123456789,", 1) - 1);
    const bool is_open = count.ends_with(',');
    count.remove_suffix(is_open ? 1 : 0);
    count.remove_prefix(count.rfind(',') + 1);
    double times = 0;
    std::from_chars(count.data(), count.data() + count.size(), times);
    repeats *= std::max(times + (is_open ? 1 : 0), 1.0);
  }
  if (repeats > most_repeats || lookaheads > most_lookaheads) {
    refuse(StatusCode::too_large, "the pattern {} has over {} counted repeats, or over {} lookaheads",
           in_quotes(pattern), most_repeats, most_lookaheads);
  }
}

std::regex compiled(const std::string& pattern) {
  check_limits(pattern);
  try {
    return std::regex(pattern, syntax);
  } catch (const std::regex_error& error) {
    refuse(StatusCode::invalid_argument, "the pattern {} is broken: {}", in_quotes(pattern), error.what());
  }
}

void check(const Mixed& mixed) {
  if (mixed.patterns.size() != mixed.initializers.size()) {
    refuse(StatusCode::invalid_argument, "there are {} patterns and {} initializers, expected as many",
           mixed.patterns.size(), mixed.initializers.size());
  }
  std::ranges::for_each(mixed.patterns, compiled);
}

Fill prepare(const Mixed& mixed, const Request& request) {
  if (!request.options.name) {
    refuse(StatusCode::invalid_argument, "name is missing, and it picks the initializer");
  }
  const std::string& name = *request.options.name;
  if (name.size() > most_name_bytes) {
    refuse(StatusCode::too_large, "name has {} bytes, but the limit is {}", name.size(), most_name_bytes);
  }
  const auto winner = std::ranges::find_if(mixed.patterns, [&](const std::string& pattern) {
    return std::regex_search(name, compiled(pattern), std::regex_constants::match_continuous);
  });
  if (winner == mixed.patterns.end()) {
    refuse(StatusCode::invalid_argument,
           "no pattern matches the start of the name {}; end the patterns with \".*\"", in_quotes(name));
  }
  return prepare_by_name(mixed.initializers[winner - mixed.patterns.begin()], request);
}

}  // namespace

constinit const Kind Mixed::kind = kind_of<Mixed, prepare, check>();

}  // namespace raglan::init
