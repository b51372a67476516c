#include <algorithm>
#include <regex>

#include "runtime/init/kind.h"

namespace raglan::init {
namespace {

// The standard library compiles and matches by recursion, so these limits keep its stack and time small.
constexpr std::size_t most_pattern_bytes = 256;
constexpr std::size_t most_name_bytes = 512;
constexpr double most_atoms = 1024;

#ifdef __GLIBCXX__
/// Without backtracking, which takes exponential time on a pattern such as `(a*)*b`.
constexpr auto syntax = std::regex::ECMAScript | std::regex_constants::__polynomial;
#else
constexpr auto syntax = std::regex::ECMAScript;
#endif

/// How many copies `{n}`, `{n,}` or `{n,m}` makes at most, given what lies between the braces.
double repeats_in(std::string_view counts) {
  double most = 0;
  double number = 0;
  for (const char c : counts) {
    number = c == ',' ? 0 : number * 10 + (c - '0');
    most = std::max(most, number);
  }
  return std::max(most + (counts.ends_with(',') ? 1 : 0), 1.0);
}

/// An escape, a class in brackets, a count in braces, the opening of a lookahead, or one character.
std::string_view first_token(std::string_view text) {
  if (text.starts_with("(?=") || text.starts_with("(?!")) return text.substr(0, 3);
  if (text[0] == '\\') return text.substr(0, text.starts_with("\\c") ? 3 : 2);
  if (text[0] == '{') return text.substr(0, std::min(text.find_first_not_of("0123456789,", 1), text.size()));
  if (text[0] != '[') return text.substr(0, 1);
  std::size_t end = 1;
  while (end < text.size() && text[end] != ']') {
    const std::string_view rest = text.substr(end);
    // A name such as [:alpha:] has a closing bracket of its own.
    const bool is_name = rest.starts_with("[:") || rest.starts_with("[.") || rest.starts_with("[=");
    end += is_name           ? std::min(rest.find(std::string{rest[1], ']'}, 2), rest.size()) + 2
           : rest[0] == '\\' ? first_token(rest).size()
                             : 1;
  }
  return text.substr(0, end + 1);
}

/// Whether the pattern is well formed is left to the compiler.
void check_limits(std::string_view pattern) {
  const auto require = [&](bool holds, std::string_view problem) {
    if (!holds) refuse(StatusCode::unsupported, "the pattern {} {}", in_quotes(pattern), problem);
  };
  require(pattern.size() <= most_pattern_bytes, format("has over {} bytes", most_pattern_bytes));
  struct Group {
    double atoms_before;
    bool in_lookahead;
  };
  std::vector<Group> open{{0, false}};
  double atoms = 0;  // With counted repeats written out.
  double in_last_item = 0;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::string_view token = first_token(rest);
    rest.remove_prefix(token.size());
    const bool is_lookahead = token.size() == 3 && token[0] == '(';
    // libstdc++ takes the start of a lookahead for the start of the text.
    const bool looks_back = token == "^" || token == "\\b" || token == "\\B";
    require(!open.back().in_lookahead || (!is_lookahead && !looks_back),
            R"(has ^, \b, \B or a lookahead inside a lookahead)");
    require(token.size() != 2 || token[0] != '\\' || token[1] < '1' || token[1] > '9',
            "has a back-reference");
    if (token[0] == '(') {
      open.push_back({atoms++, is_lookahead || open.back().in_lookahead});
    } else if (token[0] == ')' && open.size() > 1) {
      in_last_item = atoms - open.back().atoms_before;
      open.pop_back();
    } else if (token[0] == '{') {
      const double added = std::max(in_last_item, 1.0) * (repeats_in(token.substr(1)) - 1);
      atoms += added;
      in_last_item += added;
    } else if (token.find_first_of("*+?") == 0) {
      ++atoms;
      ++in_last_item;
    } else if (token != "}") {
      ++atoms;
      in_last_item = 1;
    }
    require(atoms <= most_atoms,
            format("has over {} parts with its counted repeats written out", most_atoms));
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
