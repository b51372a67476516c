#include "text/steps/pieces.h"

#include "runtime/core/refuse.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

/// Compatibility normalization makes a text up to 11 times as long, and the byte-level alphabet twice.
constexpr std::size_t max_growth = 64;

}  // namespace

void Workspace::start(std::string_view text, std::size_t begin, std::size_t end) {
  pieces.bytes = text.substr(begin, end - begin);
  pieces.origins.resize(end - begin);
  for (std::size_t position = begin; position < end;) {
    const std::size_t first = position++;
    while (position < end && !starts_character(text[position])) ++position;
    const Origin character{static_cast<std::int32_t>(first), static_cast<std::int32_t>(position)};
    for (std::size_t byte = first; byte < position; ++byte) pieces.origins[byte - begin] = character;
  }
  pieces.list.assign(begin < end ? 1 : 0, {0, end - begin});
  max_bytes = max_growth * (end - begin + 16);
}

void rewrite_pieces(Workspace& work, const std::function<void(AlignedText, Pieces&)>& rewrite) {
  Pieces& out = work.spare;
  out.bytes.clear();
  out.origins.clear();
  out.list.clear();
  for (const Piece& piece : work.pieces.list) {
    const std::size_t begin = out.bytes.size();
    piece.added_id == no_id ? rewrite(work.pieces.text_of(piece), out) : out.add(work.pieces.text_of(piece));
    if (out.bytes.size() > begin) out.list.push_back({begin, out.bytes.size(), piece.added_id});
    if (out.bytes.size() > work.max_bytes) {
      refuse(StatusCode::too_large, "the tokenizer's normalizers make a text over {} times as long",
             max_growth);
    }
  }
  std::swap(work.pieces, out);
}

}  // namespace raglan::text
