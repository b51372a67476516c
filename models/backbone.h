// What an architecture provides. docs/adding-an-architecture.md explains how to write one.
#pragma once

#include <memory>

#include "models/head.h"

namespace raglan::models {

/// What an architecture is loaded from.
struct ModelSource {
  /// Returns the backbone's weights. Their prefix, such as "bert.", is whatever precedes `table`, the name of
  /// the token embeddings, in the checkpoint.
  [[nodiscard]] Weights backbone(std::string_view table, std::string_view usual_prefix) const {
    return {checkpoint, checkpoint.prefix_of(table, usual_prefix), precision};
  }
  /// The weights with no prefix, in `float32`. A head's weights are among them.
  [[nodiscard]] Weights top_level() const { return {checkpoint, ""}; }

  const ModelFolder& folder;
  const JsonFile& config;
  const Checkpoint& checkpoint;
  Precision precision;
};

/// The network from token ids to a state for each token.
class Backbone {
 public:
  struct Sizes {
    std::int64_t hidden_size = 0, vocab_size = 0, max_positions = 0, token_types = 0;
  };

  virtual ~Backbone() = default;

  /// Returns [tokens, hidden_size], with the LoD of `tokens`. `pooling` is a hint that the caller will only
  /// pool the states in that way. A backbone may ignore it, or return fewer rows that pool to the same
  /// vectors, as BERT returns only each text's first row.
  [[nodiscard]] virtual Tensor states(const TokenBatch& tokens, std::optional<PoolType> pooling,
                                      const Context& context) const = 0;
  /// Loads the head for `source.folder.head`, whose task is not `embedding`.
  [[nodiscard]] virtual Head load_head(const ModelSource& source) const = 0;
  [[nodiscard]] virtual Sizes sizes() const = 0;
};

struct Architecture {
  std::span<const std::string_view> model_types;  ///< The values of `model_type` in config.json.
  std::unique_ptr<const Backbone> (*load)(const ModelSource& source);
};

template <class Network>
std::unique_ptr<const Backbone> load_backbone(const ModelSource& source) {
  return std::make_unique<const Network>(source);
}

/// sentence-transformers' module of this name has no config.json, so this stands for its `model_type`.
inline constexpr std::string_view static_model_type = "StaticEmbedding";

/// Refuses the settings that would make an encoder causal.
inline void check_is_encoder(const ModelSource& source) {
  refuse_if_set(source.config, {"is_causal", "is_decoder"});
  if (source.folder.is_causal_lm()) source.config.refuse_unimplemented("architectures");
}

}  // namespace raglan::models
