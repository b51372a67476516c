#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string_view>
#include <utility>

#include "tests/gpu/ptx/program.h"

namespace ptx {

/// Cuts PTX into words and punctuation. A word includes its dots, so `ld.global.b32` is one token.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  /// The next token is empty at the end of the text.
  [[nodiscard]] std::string_view peek() const { return next_; }
  /// The line of the token that was taken last, counted from 1.
  [[nodiscard]] int line() const { return taken_line_; }

  std::string_view take() {
    if (next_.empty()) throw Fault("the text ends too early");
    const std::string_view token = next_;
    taken_line_ = next_line_;
    advance();
    return token;
  }

  bool accept(std::string_view token) { return next_ == token && take() == token; }

  void expect(std::string_view token) {
    if (take() != token) throw Fault("expected " + std::string(token));
  }

  [[nodiscard]] bool is_at_number() const {
    return !next_.empty() && (next_[0] == '-' || std::isdigit(next_[0]) != 0);
  }

  /// Takes an integer, or a float that is written as its bits.
  Bits take_number() {
    const bool is_negative = accept("-");
    std::string_view digits = take();
    if (digits.ends_with('U')) digits.remove_suffix(1);
    const bool is_hex = digits.starts_with("0x") || digits.starts_with("0f") || digits.starts_with("0d");
    if (is_hex) digits.remove_prefix(2);
    const int base = is_hex ? 16 : digits.starts_with('0') ? 8 : 10;
    Bits value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end != digits.end()) throw Fault("unknown form of number");
    return is_negative ? -value : value;
  }

 private:
  void advance() {
    while (rest_.starts_with("//") || (!rest_.empty() && std::isspace(rest_[0]) != 0)) {
      next_line_ += rest_[0] == '\n' ? 1 : 0;
      rest_.remove_prefix(rest_[0] == '/' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    }
    const auto is_in_word = [](char c) {
      return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.' || c == '"';
    };
    const std::size_t word_size = std::ranges::find_if_not(rest_, is_in_word) - rest_.begin();
    next_ = rest_.substr(0, std::max<std::size_t>(word_size, 1));
    rest_.remove_prefix(next_.size());
  }

  std::string_view rest_, next_;
  int next_line_ = 1, taken_line_ = 1;
};

}  // namespace ptx
