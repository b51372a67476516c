// The settings in a model's folder that do not depend on its architecture.
#pragma once

#include <raglan/choices.h>
#include <raglan/encoder.h>

#include "io/support/json_file.h"

namespace raglan::models {

using io::JsonFile;

struct HeadSettings {
  EncoderTask task = EncoderTask::embedding;
  std::int64_t labels = 0;
  Activation score_activation = Activation::identity;  ///< That of sentence-transformers' `CrossEncoder`.
};

struct ModelFolder {
  /// Refuses what is not implemented.
  explicit ModelFolder(const std::filesystem::path& folder);

  [[nodiscard]] JsonFile file(const std::filesystem::path& name) const {
    return {root, io::path_in(subfolder, name)};
  }
  /// `name` is relative to `root`.
  [[nodiscard]] JsonFile required_file(const std::filesystem::path& name) const;
  /// Whether the model was saved to predict the next token.
  [[nodiscard]] bool is_causal_lm() const;
  /// The length at which texts are truncated, for a model that has positions for `positions` tokens.
  [[nodiscard]] std::int64_t max_tokens(std::int64_t positions) const;

  std::filesystem::path root;
  std::filesystem::path subfolder;  ///< The folder of the first module, relative to `root`.
  JsonFile modules;
  bool is_static;  ///< Whether the first module is a `StaticEmbedding`, which has no config.json.
  JsonFile config, module_config;
  HeadSettings head;
};

void refuse_if_set(const JsonFile& file, std::initializer_list<const char*> keys);

}  // namespace raglan::models
