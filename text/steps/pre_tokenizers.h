// The pre-tokenizers of `tokenizers`, which split a normalized text into words.
#pragma once

#include "text/steps/pieces.h"

namespace raglan::text {

/// Which pieces Metaspace puts its character in front of.
enum class PrependScheme : std::uint8_t { always, first, never };

Step split(const Regex& pattern, Delimiters delimiters, bool is_inverted = false);
Step split_at_whitespace();
Step split_at_punctuation(Delimiters delimiters);
Step split_at_numbers(Delimiters delimiters);
/// Keeps the runs of word characters, and the runs of other characters that are not whitespace.
Step split_words_and_symbols();
/// Splits where the script changes, such as from Latin to Han.
Step split_by_script();
Step split_every(std::size_t characters);
Steps bert_pre_tokenizer();
Steps byte_level(bool add_prefix_space, bool use_regex = true);
/// `replacement` is one character, which takes the place of each space.
Steps metaspace(const std::string& replacement, PrependScheme scheme, bool splits = true);

}  // namespace raglan::text
