#include "text/steps/normalizers.h"

#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

/// Makes a step of `map(character, add)`, which calls `add` for each character that replaces `character`.
Step map_characters(auto map) {
  // Most text is ASCII, so the replacements of those characters are looked up.
  std::array<std::string, 0x80> ascii;
  bool keeps_ascii = true;
  for (Character c = 0; c < 0x80; ++c) {
    map(c, [&](Character added) { ascii.at(c) += Encoded(added); });
    keeps_ascii = keeps_ascii && ascii.at(c) == std::string_view(Encoded(c));
  }
  const auto rewrite = [=](AlignedText text, Pieces& out) {
    for (std::size_t position = 0; position < text.bytes.size();) {
      const Origin origin = text.origins[position];
      if (const Character c = next_character(text.bytes, position); c < 0x80) {
        out.add(ascii[c], origin);
      } else {
        map(c, [&](Character added) { out.add(Encoded(added), origin); });
      }
    }
  };
  return [=](Workspace& work) {
    if (!keeps_ascii || !is_ascii(work.pieces.bytes)) rewrite_pieces(work, std::cref(rewrite));
  };
}

Step remove_categories(utf8proc_category_t first, utf8proc_category_t last) {
  return map_characters([=](Character c, const auto& add) {
    if (!is_in(c, first, last)) add(c);
  });
}

bool is_in_any(Character c, std::initializer_list<std::pair<Character, Character>> ranges) {
  return std::ranges::any_of(ranges,
                             [&](const auto& range) { return c >= range.first && c <= range.second; });
}

/// These are the ranges that `tokenizers` uses. They are not quite Unicode's blocks of CJK ideographs.
bool is_chinese(Character c) {
  return is_in_any(c, {{0x3400, 0x4DBF},
                       {0x4E00, 0x9FFF},
                       {0xF900, 0xFAFF},
                       {0x20000, 0x2A6DF},
                       {0x2A700, 0x2B81F},
                       {0x2B920, 0x2CEAF},
                       {0x2F800, 0x2FA1F}});
}

bool is_removed_by_bert(Character c) {
  const utf8proc_category_t category = utf8proc_category(c);
  const bool is_control = category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
                          category == UTF8PROC_CATEGORY_CO;
  return c == 0xFFFD || (is_control && c != '\t' && c != '\n' && c != '\r');
}

}  // namespace

Steps bert_normalizer(const BertOptions& options) {
  Steps steps{map_characters([=](Character c, const auto& add) {
    if (options.clean_text && is_removed_by_bert(c)) return;
    const bool is_padded = options.handle_chinese_chars && is_chinese(c);
    if (is_padded) add(' ');
    add(options.clean_text && is_whitespace(c) ? ' ' : c);
    if (is_padded) add(' ');
  })};
  if (options.strip_accents) {
    steps.push_back(normal_form(NormalForm::nfd));
    steps.push_back(remove_categories(UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_MN));
  }
  if (options.lowercase) steps.push_back(lowercase());
  return steps;
}

Step lowercase() {
  return map_characters([](Character c, const auto& add) {
    add(utf8proc_tolower(c));
    // Only this letter's lower case is two characters, and utf8proc gives the first.
    if (c == Character{U'İ'}) add(U'\u0307');
  });
}

Step strip_accents() { return remove_categories(UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME); }

Step nmt() {
  return map_characters([](Character c, const auto& add) {
    if (is_in_any(c, {{0x01, 0x08}, {0x0B, 0x0B}, {0x0E, 0x1F}, {0x7F, 0x7F}, {0x8F, 0x8F}, {0x9F, 0x9F}})) {
      return;
    }
    const bool is_space = is_in_any(c, {{0x09, 0x0D},
                                        {0x1680, 0x1680},
                                        {0x200B, 0x200F},
                                        {0x2028, 0x2029},
                                        {0x2581, 0x2581},
                                        {0xFEFF, 0xFEFF},
                                        {0xFFFD, 0xFFFD}});
    add(is_space ? ' ' : c);
  });
}

Step strip(bool left, bool right) {
  return [=](Workspace& work) {
    rewrite_pieces(work, [&](AlignedText text, Pieces& out) {
      const std::size_t begin = left ? skip_whitespace(text.bytes, 0) : 0;
      const std::size_t end =
          right ? skip_whitespace_backwards(text.bytes, text.bytes.size()) : text.bytes.size();
      if (begin < end) out.add(text.slice(begin, end));
    });
  };
}

Step replace(const Regex& pattern, const std::string& content) {
  return [=](Workspace& work) {
    const auto rewrite = [&](AlignedText text, Pieces& out) {
      std::size_t done = 0;
      pattern.for_each_match(text.bytes, work.regex, [&](std::size_t start, std::size_t end) {
        out.add(text.slice(done, start));
        // As in `tokenizers`, the content takes the origin of the last character that it replaces.
        if (out.bytes.size() <= work.max_bytes) out.add(content, text.origins[end > 0 ? end - 1 : 0]);
        done = end;
      });
      out.add(text.slice(done, text.bytes.size()));
    };
    rewrite_pieces(work, std::cref(rewrite));
  };
}

Step prepend(const std::string& prefix) {
  return [=](Workspace& work) {
    rewrite_pieces(work, [&](AlignedText text, Pieces& out) {
      out.add(prefix, text.origins[0]);
      out.add(text);
    });
  };
}

Step byte_level_alphabet() {
  // A byte that is printable in Latin-1 stands for itself. The others are numbered from U+0100.
  std::vector<Encoded> spellings;
  for (Character byte = 0, next = 0x100; byte < 0x100; ++byte) {
    spellings.emplace_back(is_in_any(byte, {{'!', '~'}, {U'¡', U'¬'}, {U'®', U'ÿ'}}) ? byte : next++);
  }
  return [=](Workspace& work) {
    rewrite_pieces(work, [&](AlignedText text, Pieces& out) {
      for (const Origin* origin = text.origins; const char byte : text.bytes) {
        out.add(spellings[static_cast<unsigned char>(byte)], *origin++);
      }
    });
  };
}

}  // namespace raglan::text
