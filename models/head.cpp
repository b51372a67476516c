#include "models/head.h"

#include <raglan/ops/sequence_pool.h>

namespace raglan::models {

Head::Head(const HeadSettings& settings, Layout layout, const Weights& output, std::int64_t width,
           bool has_bias)
    : layout_(std::move(layout)),
      is_by_token_(settings.task != EncoderTask::sequence_classification),
      logits_(output.linear(width, settings.labels, has_bias)),
      scores_(output.linear(width, settings.labels, has_bias, settings.score_activation)) {}

Tensor Head::operator()(const TokenBatch& tokens, Tensor states, bool applies_activation,
                        const Context& context) const {
  if (!is_by_token_ && layout_.padding_id) {
    const auto unpadded = [&](std::int64_t first_row, std::int64_t length) {
      while (length > 1 && tokens.ids[first_row + length - 1] == layout_.padding_id) --length;
      return std::pair(0, length);
    };
    states = rows_of_each(states, unpadded, context);
  }
  if (!is_by_token_) states = *sequence_pool(states, layout_.pooling, {}, context);
  if (layout_.hidden) states = *(*layout_.hidden)(states, context);
  if (layout_.norm) states = (*layout_.norm)(states, context);
  return *(applies_activation ? scores_ : logits_)(states, context);
}

}  // namespace raglan::models
