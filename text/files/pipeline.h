// All that a tokenizer's files describe.
#pragma once

#include <filesystem>
#include <map>

#include "text/steps/added_tokens.h"
#include "text/subwords/models.h"

namespace raglan::text {

/// One place in a sequence: a special token, or all the tokens of one text.
struct TemplateItem {
  int text = -1;  ///< 0 or 1, or -1 for a special token.
  std::int32_t id = no_id;
  std::int32_t type = 0;
};
using Template = std::vector<TemplateItem>;

struct PostProcessor {
  Template single{{.text = 0}}, pair{{.text = 0}, {.text = 1, .type = 1}};
  bool trims_offsets = false;       ///< Whether a token's offsets leave out the spaces at its ends.
  bool keeps_prefix_space = false;  ///< Whether the first token keeps one leading space even so.
};

struct Pipeline {
  /// Adds a token with the id that it has in the vocabulary, or else with the next free id. A token that was
  /// added before keeps its id, and gets the new flags.
  void add_token(AddedToken token);
  [[nodiscard]] std::int32_t id_of(std::string_view token) const;
  /// Makes `steps` from the added tokens, the normalizers and the pre-tokenizers.
  void join_steps();

  Steps normalizers, pre_tokenizers;
  SharedVocabulary vocabulary;
  std::int64_t first_free_id = 0;
  Model model;
  std::vector<AddedToken> added_tokens;
  Vocabulary added_vocabulary;
  std::map<std::string, std::int32_t, std::less<>> ids_by_role;  ///< Keyed by role, such as "eos_token".
  std::vector<std::int32_t> special_ids;  ///< The tokens with a role, and the extra special tokens.
  PostProcessor post_processor;
  bool splits_special_tokens = false, truncates_left = false, has_token_types = true;
  bool counts_from_start = false;  ///< Whether a word's start depends on all the text before it.

  Steps steps;
  /// How far the steps look around a word, in bytes, apart from whitespace and the neighbouring words.
  std::size_t reach = 256;
};

/// Reads a `tokenizer.json` as `tokenizers` does.
Pipeline read_tokenizer_json(const std::filesystem::path& file);
/// Reads a model's folder as transformers does, and then sentence-transformers.
Pipeline read_folder(const std::filesystem::path& folder);

}  // namespace raglan::text
