// A published encoder together with its tokenizer. Link `Raglan::text`.
#pragma once

#include <raglan/encoder.h>
#include <raglan/tokenizer.h>

namespace raglan {

struct TextEncoderLoadOptions {
  Precision precision = Precision::float32;
  /// The length at which texts are truncated, in place of the one in the model's settings.
  std::optional<std::int64_t> max_tokens{};
};

struct TextEncodeOptions {
  /// If this is given, it has an entry for each text, such as a document for each query.
  std::optional<Texts> second_texts{};
  /// Text to put before each text, in place of the model's default prompt.
  std::optional<std::string_view> prompt{};
  /// If this is given, a long text is not truncated. It is cut into windows, each of which repeats this many
  /// tokens of the window before. The result then has a row for each window, and a LoD with a sequence for
  /// each text.
  std::optional<std::int64_t> overlap{};
  /// If this is not null, it receives the number of texts that were truncated.
  std::int64_t* num_truncated = nullptr;
  /// As in `EncodeOptions`.
  std::function<Status()> between_chunks{};
};

/// Gives the results of sentence-transformers. It is immutable, and many threads may call it at once. Call it
/// with a context of the device that it was loaded on. Its results are on that device.
class RAGLAN_API TextEncoder {
 public:
  /// Reads a folder saved by Hugging Face or sentence-transformers, onto the context's device.
  static Result<TextEncoder> load(const std::filesystem::path& folder,
                                  const TextEncoderLoadOptions& options = {},
                                  const Context& context = Context::shared()) noexcept;

  /// Returns [texts, `output_size`].
  Result<Tensor> encode(Texts texts, const TextEncodeOptions& options = {},
                        const Context& context = Context::shared()) const noexcept;
  /// Returns [texts, `num_labels`], from the head of a reranker or a classifier.
  Result<Tensor> score(Texts texts, const TextEncodeOptions& options = {},
                       const Context& context = Context::shared()) const noexcept;

  [[nodiscard]] const Encoder& encoder() const noexcept { return encoder_; }
  [[nodiscard]] const Tokenizer& tokenizer() const noexcept { return tokenizer_; }
  [[nodiscard]] std::int64_t max_tokens() const noexcept { return max_tokens_; }
  /// Returns the prompt that the model saved under a name such as "query". It is valid while this object
  /// exists.
  [[nodiscard]] std::optional<std::string_view> saved_prompt(std::string_view name) const noexcept;

  // A move is a copy, so that no encoder is ever empty.
  TextEncoder(const TextEncoder&) = default;
  TextEncoder& operator=(const TextEncoder&) = default;

 private:
  struct Prompts;
  TextEncoder(const Encoder& encoder, const Tokenizer& tokenizer, std::shared_ptr<const Prompts> prompts,
              std::int64_t max_tokens)
      : encoder_(encoder), tokenizer_(tokenizer), prompts_(std::move(prompts)), max_tokens_(max_tokens) {}

  Result<Tensor> run(decltype(&Encoder::encode_ids) method, Texts texts, const TextEncodeOptions& options,
                     const Context& context) const noexcept;

  Encoder encoder_;
  Tokenizer tokenizer_;
  std::shared_ptr<const Prompts> prompts_;
  std::int64_t max_tokens_;
};

}  // namespace raglan
