// The modules of sentence-transformers that turn a backbone's states into one vector for each text.
#pragma once

#include "models/blocks/rows.h"
#include "models/loader/folder.h"

namespace raglan::models {

class Pooling {
 public:
  Pooling(const ModelFolder& folder, const Context& context);

  /// Returns the size of the vectors for states of that `width`. Refuses a Dense module that does not fit.
  [[nodiscard]] std::int64_t output_size(std::int64_t width) const;
  /// Returns the hint for `Backbone::states`. There is none with several modes, a weighted mean, or a prompt
  /// that is left out.
  [[nodiscard]] std::optional<PoolType> only_type(std::int64_t prompt_tokens) const;
  /// Each text starts with `prompt_tokens` tokens of a prompt.
  Tensor operator()(const TokenBatch& tokens, const Tensor& states, std::int64_t prompt_tokens,
                    const Context& context) const;

 private:
  void read_modes(const JsonFile& config);

  /// Their results are concatenated. `PoolType::sum` stands for the mean in which each token is weighted by
  /// its position.
  std::vector<PoolType> modes_;
  bool includes_prompt_ = true;
  /// The later modules in order. Each is a Dense layer, or else a normalization.
  std::vector<std::optional<Linear>> steps_;
};

}  // namespace raglan::models
