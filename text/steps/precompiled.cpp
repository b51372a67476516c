// SentencePiece's table of replacements. It holds the size of a trie in bytes, the trie as a Darts double
// array, and then the replacements, each ending in NUL.
#include <cstring>

#include "runtime/core/refuse.h"
#include "text/steps/normalizers.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

class CharacterMap {
 public:
  explicit CharacterMap(std::string_view table) {
    std::uint32_t trie_bytes = 0;
    if (table.size() >= sizeof trie_bytes) std::memcpy(&trie_bytes, table.data(), sizeof trie_bytes);
    if (trie_bytes < 4 || trie_bytes > table.size() - sizeof trie_bytes) refuse_table();
    units_.resize(trie_bytes / 4);
    std::memcpy(units_.data(), &table[sizeof trie_bytes], units_.size() * 4);
    replacements_ = table.substr(sizeof trie_bytes + trie_bytes);
    if (first_invalid_byte(replacements_)) refuse_table();
    for (char c = 0; bool& is_kept : keeps_ascii_) {
      is_kept = !find({&c, 1});
      c = static_cast<char>(c + 1);
    }
  }

  /// SentencePiece takes the longest match at each position. This follows `tokenizers` instead, which looks
  /// up each short grapheme cluster, and otherwise each character.
  void rewrite(AlignedText text, Pieces& out) const {
    for (std::size_t begin = 0, end = 0; begin < text.bytes.size(); begin = end) {
      end = end_of_kept_ascii(text.bytes, begin);
      if (end > begin) {
        out.add(text.slice(begin, end));
        continue;
      }
      end = end_of_cluster(text.bytes, begin);
      if (end - begin < 6 && add_replacement(text.slice(begin, end), out)) continue;
      for (std::size_t next = begin; next < end; begin = next) {
        next_character(text.bytes, next);
        if (!add_replacement(text.slice(begin, next), out)) out.add(text.slice(begin, next));
      }
    }
  }

 private:
  [[noreturn]] static void refuse_table() {
    refuse(StatusCode::invalid_file, "its precompiled_charsmap is damaged");
  }

  /// The last ASCII character before any other is left out, because it may start a cluster.
  [[nodiscard]] std::size_t end_of_kept_ascii(std::string_view text, std::size_t position) const {
    while (position < text.size() && is_ascii(text[position]) && keeps_ascii_[text[position]] &&
           text[position] != '\r' && (position + 1 == text.size() || is_ascii(text[position + 1]))) {
      ++position;
    }
    return position;
  }

  static std::size_t end_of_cluster(std::string_view text, std::size_t end) {
    utf8proc_int32_t state = 0;
    for (Character last = next_character(text, end); end < text.size();) {
      std::size_t after = end;
      const Character next = next_character(text, after);
      if (utf8proc_grapheme_break_stateful(std::exchange(last, next), next, &state)) break;
      end = after;
    }
    return end;
  }

  /// The new characters take the origins of the old ones in turn, and any extra ones that of the last.
  bool add_replacement(AlignedText old, Pieces& out) const {
    const std::optional<std::string_view> replacement = find(old.bytes);
    if (!replacement) return false;
    for (std::size_t position = 0, old_position = 0; position < replacement->size();) {
      out.add(Encoded(next_character(*replacement, position)),
              old.origins[std::min(old_position, old.bytes.size() - 1)]);
      if (old_position < old.bytes.size()) next_character(old.bytes, old_position);
    }
    return true;
  }

  /// Returns the replacement of the shortest prefix of `key` that has one.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const {
    const auto unit_at = [&](std::size_t node) {
      if (node >= units_.size()) refuse_table();
      return units_[node];
    };
    const auto offset_of = [](std::uint32_t unit) { return (unit >> 10) << ((unit & 0x200) >> 6); };
    std::size_t node = offset_of(units_[0]);
    for (const char each : key) {
      const auto byte = static_cast<unsigned char>(each);
      const std::uint32_t unit = unit_at(node ^= byte);
      if (byte == 0 || (unit & 0x8000'00ff) != byte) break;
      node ^= offset_of(unit);
      if ((unit & 0x100) == 0) continue;
      const std::size_t start = unit_at(node) & 0x7fff'ffff;
      if (start >= replacements_.size() || !starts_character(replacements_[start])) refuse_table();
      return replacements_.c_str() + start;
    }
    return std::nullopt;
  }

  std::vector<std::uint32_t> units_;
  std::string replacements_;
  std::array<bool, 0x80> keeps_ascii_{};
};

}  // namespace

Step precompiled(std::string_view table) {
  return [map = std::make_shared<const CharacterMap>(table)](Workspace& work) {
    rewrite_pieces(work, [&](AlignedText text, Pieces& out) { map->rewrite(text, out); });
  };
}

}  // namespace raglan::text
