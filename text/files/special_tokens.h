// Finds a folder's special and added tokens, which transformers gathers from up to four files.
#pragma once

#include <array>
#include <map>

#include "text/files/tokenizer_json.h"

namespace raglan::text {

/// The tokens that have a role, such as `cls_token`, by the name of that role.
using NamedTokens = std::map<std::string, AddedToken>;

inline constexpr std::array standard_roles{"bos_token", "eos_token", "unk_token", "sep_token",
                                           "pad_token", "cls_token", "mask_token"};

/// `contents` has a token or null for each of `standard_roles`.
NamedTokens named_tokens(const std::array<const char*, standard_roles.size()>& contents);

class SpecialTokens {
 public:
  /// `folder` is the one, within `root`, that holds the files.
  SpecialTokens(const std::filesystem::path& root, const std::filesystem::path& folder,
                const JsonFile& tokenizer_config, const JsonFile& tokenizer_json);

  /// Returns the tokenizer class's default roles, overridden by the folder's files.
  [[nodiscard]] NamedTokens roles(NamedTokens defaults) const;
  /// Adds `named` and all the other tokens that the files list, with the ids that transformers gives them.
  void add_to(Pipeline& pipeline, const NamedTokens& named) const;

 private:
  /// The special tokens that have no role. transformers has two keys for them, in each of two files. It looks
  /// at `deferred` only after it has read added_tokens.json.
  struct ExtraTokens {
    std::vector<AddedToken> listed, deferred;
  };

  /// The newer key `added_tokens_decoder` replaces special_tokens_map.json and added_tokens.json.
  [[nodiscard]] bool has_old_token_files() const { return !tokenizer_config_.has("added_tokens_decoder"); }
  [[nodiscard]] ExtraTokens read_extra_tokens() const;

  const std::filesystem::path& root_;
  const std::filesystem::path& folder_;
  const JsonFile& tokenizer_config_;
  const JsonFile& tokenizer_json_;
  const JsonFile token_map_;
};

}  // namespace raglan::text
