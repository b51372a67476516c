// Before its words are looked up, a text goes through a list of steps: added tokens, normalizers and
// pre-tokenizers. Each step either rewrites the pieces of the text, or splits them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "text/steps/regex.h"

namespace raglan::text {

/// The bytes of the original text that something came from.
struct Origin {
  std::int32_t begin, end;
};

inline constexpr std::int32_t no_id = -1;

/// A range of `Pieces::bytes`, which is never empty.
struct Piece {
  std::size_t begin, end;
  std::int32_t added_id = no_id;  ///< Set if the piece is an added token, which later steps leave alone.
};

/// Some rewritten text, with the origin of each of its bytes.
struct AlignedText {
  [[nodiscard]] AlignedText slice(std::size_t begin, std::size_t end) const {
    return {bytes.substr(begin, end - begin), origins + begin};
  }
  [[nodiscard]] Origin origin_of(std::size_t begin, std::size_t end) const {
    return {origins[begin].begin, origins[end - 1].end};
  }

  std::string_view bytes;
  const Origin* origins;
};

struct Pieces {
  [[nodiscard]] AlignedText text_of(const Piece& piece) const {
    return AlignedText{bytes, origins.data()}.slice(piece.begin, piece.end);
  }

  [[gnu::always_inline]] void add(char byte, Origin origin) {
    bytes.push_back(byte);
    origins.push_back(origin);
  }
  [[gnu::always_inline]] void add(std::string_view text, Origin origin) {
    for (const char byte : text) add(byte, origin);
  }
  void add(AlignedText text) {
    bytes.append(text.bytes);
    origins.insert(origins.end(), text.origins, text.origins + text.bytes.size());
  }

  std::string bytes;
  std::vector<Origin> origins;
  std::vector<Piece> list;
};

/// A thread's memory for the steps, which it reuses from one text to the next.
struct Workspace {
  /// Makes bytes `begin..end-1` of `text` the only piece.
  void start(std::string_view text, std::size_t begin, std::size_t end);

  Pieces pieces, spare;
  Regex::Scratch regex;
  std::size_t max_bytes = 0;  ///< The limit on how far rewriting may lengthen the text.
};

using Step = std::function<void(Workspace&)>;
using Steps = std::vector<Step>;

/// Calls `rewrite(text, out)` for each piece. It must add the piece's new text to `out`.
void rewrite_pieces(Workspace& work, const std::function<void(AlignedText, Pieces&)>& rewrite);

/// What becomes of the delimiters that a text is split at.
enum class Delimiters : std::uint8_t {
  removed,
  isolated,
  merged_with_previous,
  merged_with_next,
  contiguous
};

/// Splits one piece, as it is told where the delimiters are.
class Splitter {
 public:
  /// If `is_inverted`, the delimiters are what lies between the matches.
  Splitter(const Piece& whole, Delimiters delimiters, bool is_inverted, std::vector<Piece>& out)
      : whole_(whole), delimiters_(delimiters), is_inverted_(is_inverted), out_(out) {}

  /// The matches must come in order. Their positions are relative to the piece.
  void add_match(std::size_t begin, std::size_t end, std::int32_t added_id = no_id) {
    if (begin > done_) add({done_, begin}, is_inverted_);
    add({begin, end, added_id}, !is_inverted_);
  }

  void finish() {
    if (whole_.begin + done_ < whole_.end) add({done_, whole_.end - whole_.begin}, is_inverted_);
    flush();
  }

 private:
  void add(const Piece& part, bool is_delimiter) {
    const bool joins = delimiters_ == Delimiters::merged_with_previous ? is_delimiter && !was_delimiter_
                       : delimiters_ == Delimiters::merged_with_next
                           ? !is_delimiter && was_delimiter_
                           : delimiters_ == Delimiters::contiguous && is_delimiter == was_delimiter_;
    if (joins) {
      last_.end = part.end;
    } else {
      flush();
      last_ = is_delimiter && delimiters_ == Delimiters::removed ? Piece{0, 0} : part;
    }
    was_delimiter_ = is_delimiter;
    done_ = part.end;
  }

  void flush() {
    if (last_.begin >= last_.end) return;
    out_.emplace_back(whole_.begin + last_.begin, whole_.begin + last_.end, last_.added_id);
  }

  const Piece whole_;
  const Delimiters delimiters_;
  const bool is_inverted_;
  std::vector<Piece>& out_;
  Piece last_{0, 0};
  std::size_t done_ = 0;
  bool was_delimiter_ = false;
};

/// Calls `find(text, splitter)` for each piece. It must add the matches in `text` to `splitter`.
void split_pieces(Workspace& work, Delimiters delimiters, bool is_inverted, const auto& find) {
  work.spare.list.clear();
  for (const Piece& piece : work.pieces.list) {
    if (piece.added_id != no_id) {
      work.spare.list.push_back(piece);
      continue;
    }
    Splitter splitter(piece, delimiters, is_inverted, work.spare.list);
    find(work.pieces.text_of(piece).bytes, splitter);
    splitter.finish();
  }
  work.pieces.list.swap(work.spare.list);
}

}  // namespace raglan::text
