#include <raglan/text_encoder.h>

#include "models/text/prompts.h"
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
    return TextEncoder(*encoder, *tokenizer,
                       std::make_shared<const Prompts>(Prompts{models::Prompts::read(folder)}), max_tokens);
  });
}

std::optional<std::string_view> TextEncoder::saved_prompt(std::string_view name) const noexcept {
  const auto found = prompts_->by_name.find(name);
  return found != prompts_->by_name.end() ? std::optional<std::string_view>(found->second) : std::nullopt;
}

Result<Tensor> TextEncoder::run(decltype(&Encoder::encode_ids) method, Texts texts,
                                const TextEncodeOptions& options, const Context& context) const noexcept {
  return guarded("Encoder", [&] {
    const std::optional<std::string>& default_name = prompts_->default_name;
    const std::string_view default_prompt = default_name ? saved_prompt(*default_name).value_or("") : "";
    const Tokens tokens =
        without_subject(tokenizer_.tokenize(texts,
                                            {.second_texts = options.second_texts,
                                             .prefix = options.prompt.value_or(default_prompt),
                                             .max_tokens = max_tokens_,
                                             .overlap = options.overlap},
                                            context));
    const EncodeOptions own{.token_types = encoder_.num_token_types() > 1 ? tokens.token_types : std::nullopt,
                            .between_chunks = options.between_chunks};
    Tensor result = without_subject((encoder_.*method)(tokens.ids, own, context));
    if (options.num_truncated != nullptr) *options.num_truncated = tokens.num_truncated;
    return result;
  });
}

Result<Tensor> TextEncoder::encode(Texts texts, const TextEncodeOptions& options,
                                   const Context& context) const noexcept {
  return run(&Encoder::encode_ids, texts, options, context);
}

Result<Tensor> TextEncoder::score(Texts texts, const TextEncodeOptions& options,
                                  const Context& context) const noexcept {
  return run(&Encoder::score_ids, texts, options, context);
}

}  // namespace raglan
