// The forward pass of a BERT-family encoder.
#pragma once

#include "models/checkpoint.h"
#include "models/settings.h"

namespace raglan::models {

/// Columns of integers, with the same LoD.
struct Tokens {
  Tensor ids, positions, types;
};

class Bert {
 public:
  Bert(const Settings& settings, const Checkpoint& file, Precision precision);

  [[nodiscard]] Tensor token_states(const Tokens& tokens, const Context& context) const;
  [[nodiscard]] Tensor vectors(const Tokens& tokens, const Context& context) const;
  [[nodiscard]] Tensor scores(const Tokens& tokens, const Context& context) const;
  [[nodiscard]] Tensor logits(const Tokens& tokens, const Context& context) const;

 private:
  /// `scores` is `logits` with the model's activation.
  struct Head {
    Linear hidden, logits, scores;
  };

  struct Block {
    std::vector<Linear> qkv;  ///< Their outputs, side by side, are the queries, the keys and the values.
    Linear attn_out;
    Norm attn_norm;
    Linear ffn_up, ffn_down;
    Norm ffn_norm;
  };

  enum class Wanted { all_tokens, first_tokens };

  [[nodiscard]] Tensor states(const Tokens& tokens, Wanted wanted, const Context& context) const;
  [[nodiscard]] Tensor classify(const Tokens& tokens, Linear Head::* last, const Context& context) const;
  /// Runs one transformer block on `x`, and returns the rows that are `wanted`.
  [[nodiscard]] Tensor apply(const Block& block, const Tensor& x, Wanted wanted,
                             const Context& context) const;
  [[nodiscard]] Tensor add_and_normalize(const Norm& norm, Tensor x, const Tensor& residual,
                                         const Context& context) const;

  const Settings& settings_;
  Tensor words_, positions_, types_;
  Norm first_norm_;
  std::vector<Block> blocks_;
  std::optional<Head> head_;
};

}  // namespace raglan::models
