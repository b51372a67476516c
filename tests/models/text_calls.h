// Every call that the C interface has for texts.
#pragma once

#include <raglan/c/encoder.h>

#include <functional>
#include <span>
#include <utility>

namespace raglan::test {

/// Calls each function on `texts`, frees its result, and passes its status to `check`. A model refuses the
/// tasks that it has no head for.
inline void make_text_calls(const raglan_encoder* encoder, std::span<const char* const> texts,
                            const raglan_context* context, const std::function<void(raglan_status)>& check) {
  const std::int64_t overlap = 1;
  raglan_tokenize_options in_windows = RAGLAN_TOKENIZE_OPTIONS;
  const std::int64_t max_tokens = 8;
  in_windows.max_tokens = &max_tokens;
  in_windows.overlap = &overlap;
  in_windows.offsets = true;
  raglan_tokens* tokens = nullptr;
  check(raglan_tokenizer_tokenize(&tokens, raglan_encoder_tokenizer(encoder), texts.data(), nullptr,
                                  texts.size(), &in_windows, context));

  raglan_tensor* tensor = nullptr;
  const auto check_tensor = [&](raglan_status status) {
    raglan_tensor_free(std::exchange(tensor, nullptr));
    check(status);
  };
  for (const auto of_ids :
       {raglan_encoder_encode_ids, raglan_encoder_score_ids, raglan_encoder_token_states}) {
    if (tokens != nullptr) {
      check_tensor(of_ids(&tensor, encoder, raglan_tokens_ids(tokens), nullptr, context));
    }
  }
  raglan_tokens_free(tokens);
  raglan_encode_options in_pairs = RAGLAN_ENCODE_OPTIONS;
  in_pairs.second_texts = texts.data();
  check_tensor(
      raglan_encoder_encode(&tensor, encoder, texts.data(), nullptr, texts.size(), nullptr, context));
  for (const auto of_pairs : {raglan_encoder_score, raglan_encoder_classify}) {
    check_tensor(of_pairs(&tensor, encoder, texts.data(), nullptr, texts.size(), &in_pairs, context));
  }

  raglan_spans* spans = nullptr;
  const auto check_spans = [&](raglan_status status) {
    raglan_spans_free(std::exchange(spans, nullptr));
    check(status);
  };
  check_spans(
      raglan_encoder_find_entities(&spans, encoder, texts.data(), nullptr, texts.size(), nullptr, context));
  const char* const question = "cat";
  check_spans(
      raglan_encoder_answer(&spans, encoder, &question, nullptr, texts.data(), nullptr, 1, nullptr, context));
}

}  // namespace raglan::test
