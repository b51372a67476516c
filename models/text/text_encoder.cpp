#include <raglan/text_encoder.h>

#include "models/text/prompts.h"
#include "models/text/windows.h"
#include "runtime/core/refuse.h"

namespace raglan {

struct TextEncoder::Prompts : models::Prompts {};

Result<TextEncoder> TextEncoder::load(const std::filesystem::path& folder,
                                      const TextEncoderLoadOptions& options,
                                      const Context& context) noexcept {
  const Result<Encoder> encoder = Encoder::load(folder, {.precision = options.precision}, context);
  if (!encoder) return encoder.status();
  const Result<Tokenizer> tokenizer = Tokenizer::load(folder);
  if (!tokenizer) return tokenizer.status();
  return guarded(folder.native(), [&] {
    const std::int64_t max_tokens = options.max_tokens.value_or(encoder->max_tokens());
    if (max_tokens < 1 || max_tokens > encoder->max_positions()) {
      refuse(StatusCode::invalid_argument,
             "max_tokens is {}, expected 1 to {}, the longest sequence that the model accepts", max_tokens,
             encoder->max_positions());
    }
    Prompts prompts{models::Prompts::read(folder)};
    if (options.ignore_chat_template) prompts.has_chat_template = false;
    return TextEncoder(*encoder, *tokenizer, std::make_shared<const Prompts>(std::move(prompts)), max_tokens);
  });
}

std::optional<std::string_view> TextEncoder::saved_prompt(std::string_view name) const noexcept {
  const auto found = prompts_->by_name.find(name);
  return found != prompts_->by_name.end() ? std::optional<std::string_view>(found->second) : std::nullopt;
}

std::string_view TextEncoder::prompt_for(const TextEncodeOptions& options) const {
  if (prompts_->has_chat_template) {
    refuse(StatusCode::unsupported,
           "this model has a chat_template, which is not implemented in C or C++; load it with "
           "ignore_chat_template, and format the texts yourself");
  }
  const std::optional<std::string>& default_name = prompts_->default_name;
  return options.prompt.value_or(default_name ? saved_prompt(*default_name).value_or("") : "");
}

Tensor TextEncoder::run(decltype(&Encoder::encode_ids) method, Texts texts, std::string_view prompt,
                        const TextEncodeOptions& options, const Context& context) const {
  const Tokens tokens = without_subject(tokenizer_.tokenize(texts,
                                                            {.second_texts = options.second_texts,
                                                             .prefix = prompt,
                                                             .max_tokens = max_tokens_,
                                                             .overlap = options.overlap},
                                                            context));
  const EncodeOptions own{.token_types = encoder_.num_token_types() > 1 ? tokens.token_types : std::nullopt,
                          .between_chunks = options.between_chunks,
                          .prompt_tokens = models::count_prompt_tokens(tokenizer_, prompt, context)};
  Tensor result = without_subject((encoder_.*method)(tokens.ids, own, context));
  if (options.num_truncated != nullptr) *options.num_truncated = tokens.num_truncated;
  return result;
}

Result<Tensor> TextEncoder::encode(Texts texts, const TextEncodeOptions& options,
                                   const Context& context) const noexcept {
  return guarded("Encoder",
                 [&] { return run(&Encoder::encode_ids, texts, prompt_for(options), options, context); });
}

Result<Tensor> TextEncoder::score(Texts texts, const TextEncodeOptions& options,
                                  const Context& context) const noexcept {
  return guarded("Encoder",
                 [&] { return run(&Encoder::score_ids, texts, prompt_for(options), options, context); });
}

Result<Tensor> TextEncoder::classify(Texts texts, const TextEncodeOptions& options,
                                     const Context& context) const noexcept {
  return guarded("Encoder", [&] {
    if (encoder_.task() == EncoderTask::token_classification) {
      refuse(StatusCode::unsupported, "this model's head labels tokens, not texts; call find_entities");
    }
    return run(&Encoder::classify_ids, texts, options.prompt.value_or(""), options, context);
  });
}

Result<std::vector<TextSpan>> TextEncoder::find_entities(Texts texts, const EntityOptions& options,
                                                         const Context& context) const noexcept {
  return guarded("Encoder", [&] {
    return models::find_entities({encoder_, tokenizer_, max_tokens_}, texts, options, context);
  });
}

Result<std::vector<TextSpan>> TextEncoder::answer(Texts questions, Texts passages,
                                                  const AnswerOptions& options,
                                                  const Context& context) const noexcept {
  return guarded("Encoder", [&] {
    return models::answer({encoder_, tokenizer_, max_tokens_}, questions, passages, options, context);
  });
}

}  // namespace raglan
