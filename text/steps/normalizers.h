// The normalizers of `tokenizers`, each of which is one or a few steps.
#pragma once

#include "text/steps/pieces.h"

namespace raglan::text {

enum class NormalForm : std::uint8_t { nfd, nfc, nfkd, nfkc };

struct BertOptions {
  bool clean_text, handle_chinese_chars, strip_accents, lowercase;
};

Steps bert_normalizer(const BertOptions& options);
Step normal_form(NormalForm form);
Step lowercase();
Step strip_accents();
/// SentencePiece's clean-up of control characters and odd spaces.
Step nmt();
Step strip(bool left, bool right);
Step replace(const Regex& pattern, const std::string& content);
Step prepend(const std::string& prefix);
/// Spells each byte as one printable character, as GPT-2's vocabulary does.
Step byte_level_alphabet();
/// SentencePiece's compiled table of replacements.
Step precompiled(std::string_view table);

}  // namespace raglan::text
