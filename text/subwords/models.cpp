// The WordLevel and WordPiece models, and the helpers that BPE and Unigram share.
#include "text/subwords/models.h"

#include "text/steps/unicode.h"

namespace raglan::text {

std::int32_t required_unknown(std::int32_t id) {
  if (id == no_id) {
    refuse(StatusCode::invalid_file, "a text needs the unknown token, which the vocabulary lacks");
  }
  return id;
}

bool add_byte_tokens(const Vocabulary& vocabulary, std::string_view text, std::size_t start,
                     std::vector<Subword>& out) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  const std::size_t size_before = out.size();
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    const std::array token{'<', '0', 'x', digits[byte / 16], digits[byte % 16], '>'};
    out.push_back({vocabulary.id_of({token.data(), token.size()}), ++start});
    if (out.back().id != no_id) continue;
    out.resize(size_before);
    return false;
  }
  return true;
}

Model word_level(const SharedVocabulary& vocabulary, const std::string& unknown) {
  return [vocabulary, unknown_id = vocabulary->id_of(unknown)](std::string_view word,
                                                               std::vector<Subword>& out) {
    const std::int32_t id = vocabulary->id_of(word);
    out = {{id != no_id ? id : required_unknown(unknown_id), word.size()}};
  };
}

Model word_piece(const SharedVocabulary& vocabulary, const WordPieceOptions& options) {
  const std::optional<Trie::Node> continuing = vocabulary->trie().follow({}, options.continuing_prefix);
  const std::int32_t unknown_id = vocabulary->id_of(options.unknown);
  return [=, most = options.max_characters](std::string_view word, std::vector<Subword>& out) {
    out.clear();
    std::size_t done = 0;
    const bool is_too_long = word.size() > most && count_characters(word) > most;
    for (std::optional from = Trie::Node(); from && !is_too_long && done < word.size(); from = continuing) {
      const auto [size, id] = vocabulary->trie().longest_prefix(*from, word.substr(done));
      if (size == 0) break;
      out.push_back({id, done += size});
    }
    if (done < word.size()) out = {{required_unknown(unknown_id), word.size()}};
  };
}

}  // namespace raglan::text
