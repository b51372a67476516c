#include "text/steps/unicode.h"

#include <cstdint>
#include <cstring>

namespace raglan::text {
namespace {

std::size_t skip_ascii(std::string_view text, std::size_t position) {
  for (std::uint64_t eight = 0; position + sizeof eight <= text.size(); position += sizeof eight) {
    std::memcpy(&eight, &text[position], sizeof eight);
    if ((eight & 0x8080'8080'8080'8080) != 0) break;
  }
  while (position < text.size() && is_ascii(text[position])) ++position;
  return position;
}

}  // namespace

bool is_ascii(std::string_view text) { return skip_ascii(text, 0) == text.size(); }

std::optional<std::size_t> first_invalid_byte(std::string_view text) {
  for (std::size_t position = 0; (position = skip_ascii(text, position)) < text.size();) {
    const std::size_t start = position;
    if (next_character(text, position) < 0) return start;
  }
  return std::nullopt;
}

std::size_t skip_whitespace(std::string_view text, std::size_t position) {
  for (std::size_t next = position; next < text.size() && is_whitespace(next_character(text, next));) {
    position = next;
  }
  return position;
}

std::size_t skip_whitespace_backwards(std::string_view text, std::size_t position) {
  while (position > 0) {
    const std::size_t previous = character_start(text, position - 1);
    if (std::size_t end = previous; !is_whitespace(next_character(text, end))) break;
    position = previous;
  }
  return position;
}

}  // namespace raglan::text
