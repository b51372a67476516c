#include "runtime/core/wording.h"

#include <algorithm>
#include <bit>
#include <cctype>

namespace raglan {
namespace {

constexpr std::size_t longest_shown = 100;

/// The length in bytes of the first UTF-8 character, or 0 if it is invalid or a control character.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const std::size_t length = std::countl_one(byte(0));
  if (length == 0) return byte(0) >= ' ' && byte(0) != 0x7f ? 1 : 0;
  if (length == 1 || length > std::min<std::size_t>(4, text.size())) return 0;
  unsigned code = byte(0) & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (std::countl_one(byte(i)) != 1) return 0;
    code = code << 6 | (byte(i) & 0x3fU);
  }
  const unsigned least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  return code >= least && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

std::string folded(std::string_view name) {
  std::string text(name.substr(0, longest_shown));
  for (char& c : text) c = c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// The edit distance: the fewest insertions, deletions, substitutions and adjacent swaps that turn `a` into
/// `b`.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<std::size_t>> edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& best = edits[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min(
          {edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = std::min(best, edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

/// Ranges from 0 for the same name to 1 for nothing in common. A substring of `name`, such as "add" in
/// "elementwise_add", counts as close.
double dissimilarity(const std::string& typed, const std::string& name) {
  const double share = static_cast<double>(edit_distance(typed, name)) /
                       static_cast<double>(std::max({typed.size(), name.size(), std::size_t{1}}));
  return typed.size() > 2 && name.find(typed) != std::string::npos ? share / 3 : share;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    const auto byte = static_cast<unsigned char>(text[0]);
    constexpr std::string_view digits = "0123456789abcdef";
    shown += length > 0 ? std::string(text.substr(0, length))
                        : std::string{'\\', 'x', digits[byte / 16], digits[byte % 16]};
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  return '"' + printable(text.substr(0, longest_shown)) + (text.size() > longest_shown ? "...\"" : "\"");
}

std::string listed(const std::vector<std::string_view>& names) {
  constexpr std::size_t max_listed = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), max_listed); ++i) {
    text += (i > 0 ? ", " : "") + printable(names[i].substr(0, longest_shown));
  }
  return names.empty() ? "none" : names.size() > max_listed ? text + ", ..." : text;
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string_view>& names) {
  // PyTorch and Paddle say `dim` for `axis`, which edit distance would never find.
  if (typed == "dim" && std::ranges::count(names, "axis") > 0) return "; did you mean axis?";
  std::string advice;
  double best = 0.55;
  for (const std::string_view name : names) {
    if (const double score = dissimilarity(folded(typed), folded(name)); score < best) {
      best = score;
      advice = "; did you mean " + printable(name) + "?";
    }
  }
  return advice;
}

}  // namespace raglan
