// The layers that turn a backbone's states into logits.
#pragma once

#include "models/blocks/norms.h"
#include "models/blocks/rows.h"
#include "models/loader/folder.h"

namespace raglan::models {

class Head {
 public:
  /// What comes before the last layer.
  struct Layout {
    /// How a text's states become one row. A head that labels tokens ignores it.
    PoolType pooling = PoolType::first;
    /// Tokens with this id at the end of a text are left out.
    std::optional<std::int64_t> padding_id{};
    std::optional<Linear> hidden{};
    std::optional<LayerNorm> norm{};
  };

  /// `output` has the weights of the last layer. Take it from `ModelSource::top_level`, which is `float32`: a
  /// head is small, so a lower precision would cost accuracy and save no time.
  Head(const HeadSettings& settings, Layout layout, const Weights& output, std::int64_t width,
       bool has_bias = true);

  [[nodiscard]] std::optional<PoolType> pooling() const {
    return is_by_token_ ? std::nullopt : std::optional(layout_.pooling);
  }
  /// Returns a row for each text or for each token. With `applies_activation`, it applies the activation of
  /// the scores.
  Tensor operator()(const TokenBatch& tokens, Tensor states, bool applies_activation,
                    const Context& context) const;

 private:
  Layout layout_;
  bool is_by_token_;
  Linear logits_, scores_;
};

/// The name of the last layer in most architectures.
inline const char* output_name(EncoderTask task, const char* for_labels = "classifier") {
  return task == EncoderTask::question_answering ? "qa_outputs" : for_labels;
}

}  // namespace raglan::models
