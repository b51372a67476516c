// Runs a head for tokens on texts of any length, in overlapping windows.
#pragma once

#include <raglan/text_encoder.h>

namespace raglan::models {

/// The parts of a `TextEncoder` that finding spans needs. Python holds them separately.
struct TextModel {
  const Encoder& encoder;
  const Tokenizer& tokenizer;
  std::int64_t max_tokens;
};

std::vector<TextSpan> find_entities(const TextModel& model, Texts texts, const EntityOptions& options,
                                    const Context& context);
std::vector<TextSpan> answer(const TextModel& model, Texts questions, Texts passages,
                             const AnswerOptions& options, const Context& context);

/// The head's outputs for each token of each window, on the host.
class Windows {
 public:
  /// The rows `begin..end-1`.
  struct Range {
    std::int64_t begin, end;
  };

  Windows(const TextModel& model, decltype(&Encoder::logits_of_ids) head, Texts texts,
          std::optional<Texts> second_texts, const WindowOptions& options, const Context& context);

  /// The rows of each window of a text.
  [[nodiscard]] std::vector<Range> windows_of(std::int64_t text) const;
  /// Returns the rows of a window without the special tokens and the question.
  [[nodiscard]] Range passage_rows(Range window) const;

  [[nodiscard]] std::span<const float> outputs(std::int64_t row) const {
    return outputs_.subspan(row * width_, width_);
  }
  [[nodiscard]] std::int32_t begin_of(std::int64_t row) const { return offsets_[2 * row]; }
  [[nodiscard]] std::int32_t end_of(std::int64_t row) const { return offsets_[2 * row + 1]; }
  /// Whether the token in `row` is part of the same word as the one before it, which is in the row `before`.
  [[nodiscard]] bool continues_word(std::int64_t before, std::int64_t row) const;
  /// How many tokens neighbouring windows share.
  [[nodiscard]] std::int64_t overlap() const { return overlap_; }

 private:
  const Tokenizer& tokenizer_;
  std::int64_t width_, overlap_;
  std::int32_t passage_sequence_id_;
  Tokens tokens_;
  Tensor results_;
  std::span<const float> outputs_;
  std::span<const std::int32_t> ids_, offsets_, word_ids_, sequence_ids_;
};

}  // namespace raglan::models
