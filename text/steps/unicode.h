// Characters and their classes, from utf8proc. Except in `first_invalid_byte`, all text must be valid UTF-8.
#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace raglan::text {

using Character = utf8proc_int32_t;

inline bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
inline bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

bool is_ascii(std::string_view text);
std::optional<std::size_t> first_invalid_byte(std::string_view text);

/// Returns the character at `position`, and moves `position` past it.
inline Character next_character(std::string_view text, std::size_t& position) {
  if (is_ascii(text[position])) return text[position++];
  Character character = 0;
  position += utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[position]),
                               static_cast<utf8proc_ssize_t>(text.size() - position), &character);
  return character;
}

/// Returns where the character that holds the byte at `position` starts. The end of the text stays as it is.
inline std::size_t character_start(std::string_view text, std::size_t position) {
  while (position < text.size() && !starts_character(text[position])) --position;
  return position;
}

inline std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

/// The UTF-8 of one character.
class Encoded {
 public:
  explicit Encoded(Character character) : size_(utf8proc_encode_char(character, bytes_.data())) {}
  operator std::string_view() const { return {reinterpret_cast<const char*>(bytes_.data()), size_}; }

 private:
  std::array<utf8proc_uint8_t, 4> bytes_{};
  std::size_t size_;
};

inline bool is_in(Character character, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = utf8proc_category(character);
  return category >= first && category <= last;
}

/// Unicode's property White_Space.
inline bool is_whitespace(Character c) {
  if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
  return c == 0x85 || is_in(c, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

/// BERT counts ASCII's symbols, such as `$` and `+`, as punctuation too.
inline bool is_punctuation(Character c) {
  return is_in(c, UTF8PROC_CATEGORY_PC, c < 0x80 ? UTF8PROC_CATEGORY_SO : UTF8PROC_CATEGORY_PO);
}

inline bool is_number(Character c) { return is_in(c, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO); }

/// Returns the end of the whitespace that starts at `position`.
std::size_t skip_whitespace(std::string_view text, std::size_t position);
/// Returns the start of the whitespace that ends at `position`.
std::size_t skip_whitespace_backwards(std::string_view text, std::size_t position);

}  // namespace raglan::text
