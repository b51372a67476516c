// What BERT and MPNet share: learned positions, and blocks that normalize after each residual sum.
#pragma once

#include "models/blocks/attention.h"
#include "models/blocks/feed_forward.h"
#include "models/blocks/norms.h"
#include "models/blocks/rows.h"

namespace raglan::models {

class LearnedEmbeddings {
 public:
  struct Settings {
    std::int64_t width, vocab_size, positions, token_types;
    double epsilon;
    /// If this is set, positions start after it, and a token with this id does not advance them.
    std::optional<std::int64_t> padding_id;
  };

  LearnedEmbeddings(const Weights& weights, const Settings& settings);

  Tensor operator()(const TokenBatch& tokens, const Context& context) const;
  [[nodiscard]] std::int64_t max_positions() const { return positions_.shape()[0] - first_position(); }

 private:
  [[nodiscard]] std::int64_t first_position() const { return padding_id_.value_or(-1) + 1; }

  std::optional<std::int64_t> padding_id_;
  Tensor words_, positions_;
  std::optional<Tensor> types_;
  LayerNorm norm_;
};

class PostNormBlock {
 public:
  struct Names {
    const char *query, *key, *value, *attn_out, *attn_norm, *ffn_up, *ffn_down, *ffn_norm;
  };

  struct Settings {
    /// Reads the activation at `activation_key`.
    Settings(const JsonFile& config, const char* activation_key, std::int64_t width, std::int64_t head_size,
             std::int64_t ffn_width, double epsilon);

    std::int64_t width, head_size, ffn_width;
    double epsilon;
    bool uses_tanh_gelu;
    Activation activation;
  };

  PostNormBlock(const Weights& weights, const Names& names, const Settings& settings);

  /// With `only_first`, the result has only the first row of each text. The others are dropped after the
  /// projections.
  Tensor operator()(const Tensor& x, const SequenceAttentionOptions& options, bool only_first,
                    const Context& context) const;

 private:
  SelfAttention attention_;
  LayerNorm attn_norm_;
  FeedForward ffn_;
  LayerNorm ffn_norm_;
};

}  // namespace raglan::models
