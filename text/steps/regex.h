#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;
struct pcre2_real_match_context_8;

namespace raglan::text {

/// A regular expression from a `tokenizer.json`. Those are written for Oniguruma, and run here on PCRE2.
class Regex {
 public:
  /// One thread's memory for matching.
  class Scratch {
    friend Regex;
    std::shared_ptr<pcre2_real_match_data_8> match_;
    std::shared_ptr<pcre2_real_match_context_8> context_;
  };

  /// Refuses syntax that the two libraries read differently, unless it can be translated.
  explicit Regex(std::string_view pattern);
  static Regex literal(std::string_view text);

  /// Calls `visit(begin, end)` for each match in turn.
  void for_each_match(std::string_view text, Scratch& scratch, const auto& visit) const {
    for (auto match = find(text, 0, true, scratch); match;
         match = find(text, match->second, false, scratch)) {
      visit(match->first, match->second);
    }
  }

  [[nodiscard]] bool matches(std::string_view text, Scratch& scratch) const {
    return find(text, 0, true, scratch).has_value();
  }

 private:
  Regex(std::string_view pattern, unsigned options);

  std::optional<std::pair<std::size_t, std::size_t>> find(std::string_view text, std::size_t start,
                                                          bool is_first, Scratch& scratch) const;

  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace raglan::text
