#include "models/text/windows.h"

#include "runtime/core/refuse.h"

namespace raglan::models {

Windows::Windows(const TextModel& model, decltype(&Encoder::logits_of_ids) head, Texts texts,
                 std::optional<Texts> second_texts, const WindowOptions& options, const Context& context)
    : tokenizer_(model.tokenizer),
      width_(model.encoder.num_labels()),
      overlap_(options.overlap.value_or(std::min<std::int64_t>(model.max_tokens / 4, 128))),
      passage_sequence_id_(second_texts ? 1 : 0) {
  if (options.offsets == OffsetUnit::none) {
    refuse(StatusCode::invalid_argument, "offsets is none, expected bytes or characters");
  }

  tokens_ = without_subject(model.tokenizer.tokenize(texts,
                                                     {.second_texts = second_texts,
                                                      .max_tokens = model.max_tokens,
                                                      .overlap = overlap_,
                                                      .offsets = options.offsets},
                                                     context));
  const EncodeOptions own{
      .token_types = model.encoder.num_token_types() > 1 ? tokens_.token_types : std::nullopt,
      .between_chunks = options.between_chunks};
  results_ = *without_subject((model.encoder.*head)(tokens_.ids, own, context)).to_host(context);
  outputs_ = *results_.values<float>();
  ids_ = *tokens_.ids.values<std::int32_t>();
  for (auto [view, column] : {std::pair(&offsets_, &tokens_.offsets),
                              {&word_ids_, &tokens_.word_ids},
                              {&sequence_ids_, &tokens_.sequence_ids}}) {
    if (*column) *view = *(*column)->values<std::int32_t>();
  }
}

std::vector<Windows::Range> Windows::windows_of(std::int64_t text) const {
  const std::span<const std::int64_t> first_windows = tokens_.ids.lod().offsets(0);
  const std::span<const std::int64_t> first_rows = tokens_.ids.lod().offsets(1);
  std::vector<Range> windows;
  for (std::int64_t window = first_windows[text]; window < first_windows[text + 1]; ++window) {
    windows.push_back({first_rows[window], first_rows[window + 1]});
  }
  return windows;
}

// Llama's tokenizer does not split a text into words. Only its mark for a space shows where one starts.
bool Windows::continues_word(std::int64_t before, std::int64_t row) const {
  return word_ids_[before] == word_ids_[row] && !tokenizer_.token_of(ids_[row]).value_or("").starts_with("▁");
}

Windows::Range Windows::passage_rows(Range window) const {
  while (window.begin < window.end && sequence_ids_[window.begin] != passage_sequence_id_) ++window.begin;
  while (window.begin < window.end && sequence_ids_[window.end - 1] != passage_sequence_id_) --window.end;
  return window;
}

}  // namespace raglan::models
