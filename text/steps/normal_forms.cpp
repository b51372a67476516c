// Unicode's normal forms. utf8proc decomposes and composes the characters. Its function for whole strings is
// not used, because it loses their origins, and takes quadratic time on a long run of marks.
#include <span>

#include "text/steps/normalizers.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

struct Decomposed {
  Character character;
  int combining_class;
  Origin origin;
};

void decompose(AlignedText text, utf8proc_option_t options, std::vector<Decomposed>& all) {
  all.clear();
  for (std::size_t position = 0; position < text.bytes.size();) {
    const Origin origin = text.origins[position];
    std::array<Character, 18> parts;  // U+FDFA has the longest decomposition.
    parts[0] = next_character(text.bytes, position);
    const auto count =
        parts[0] < 0x80 ? 1 : utf8proc_decompose_char(parts[0], parts.data(), parts.size(), options, nullptr);
    for (const Character part : std::span(parts).first(std::clamp<std::size_t>(count, 1, parts.size()))) {
      all.push_back({part, utf8proc_get_property(part)->combining_class, origin});
    }
  }
}

/// The origins stay where they are, so that they remain in order.
void sort_marks(std::vector<Decomposed>& all) {
  const auto is_mark = [](const Decomposed& each) { return each.combining_class != 0; };
  for (auto end = all.begin(); end != all.end();) {
    const auto begin = std::find_if(end, all.end(), is_mark);
    end = std::find_if_not(begin, all.end(), is_mark);
    if (std::ranges::is_sorted(begin, end, {}, &Decomposed::combining_class)) continue;
    std::vector<Decomposed> sorted(begin, end);
    std::ranges::stable_sort(sorted, {}, &Decomposed::combining_class);
    for (auto slot = begin; Decomposed mark : sorted) {
      mark.origin = slot->origin;
      *slot++ = mark;
    }
  }
}

std::optional<Character> composed(Character first, Character second) {
  if (second < 0x80) return std::nullopt;
  std::array pair{first, second};
  const auto count =
      utf8proc_normalize_utf32(pair.data(), 2, utf8proc_option_t(UTF8PROC_COMPOSE | UTF8PROC_STABLE));
  // utf8proc 2.8 drops U+11A7 after a Hangul syllable, and leaves the syllable as it was.
  return count == 1 && pair[0] != first ? std::optional(pair[0]) : std::nullopt;
}

void compose(std::vector<Decomposed>& all) {
  std::size_t size = 0;
  Decomposed* starter = nullptr;
  for (const Decomposed& next : all) {
    const bool reaches_starter = starter != nullptr && (starter == &all[size - 1] ||
                                                        all[size - 1].combining_class < next.combining_class);
    if (const auto both = reaches_starter ? composed(starter->character, next.character) : std::nullopt) {
      starter->character = *both;
      continue;
    }
    if (next.combining_class == 0) starter = &all[size];
    all[size++] = next;
  }
  all.resize(size);
}

}  // namespace

Step normal_form(NormalForm form) {
  const bool is_compatibility = form == NormalForm::nfkd || form == NormalForm::nfkc;
  const auto options = utf8proc_option_t(UTF8PROC_DECOMPOSE | (is_compatibility ? UTF8PROC_COMPAT : 0));
  return [=](Workspace& work) {
    if (is_ascii(work.pieces.bytes)) return;
    std::vector<Decomposed> all;
    rewrite_pieces(work, [&](AlignedText text, Pieces& out) {
      decompose(text, options, all);
      sort_marks(all);
      if (form == NormalForm::nfc || form == NormalForm::nfkc) compose(all);
      for (const Decomposed& each : all) out.add(Encoded(each.character), each.origin);
    });
  };
}

}  // namespace raglan::text
