// A published encoder together with its tokenizer. Link `Raglan::text`.
#pragma once

#include <raglan/encoder.h>
#include <raglan/tokenizer.h>

#include <vector>

namespace raglan {

struct TextEncoderLoadOptions {
  Precision precision = Precision::float32;
  /// The length at which texts are truncated, in place of the one in the model's settings.
  std::optional<std::int64_t> max_tokens{};
  /// sentence-transformers wraps each text in the chat template of some models. That needs Jinja, so in C and
  /// C++ `encode` and `score` refuse such a model, unless this is true. Texts are then tokenized as they are.
  bool ignore_chat_template = false;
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

/// How a text that is longer than `max_tokens` is cut into windows, so that all of it is searched.
struct WindowOptions {
  /// How many tokens a window repeats of the one before. The default is a quarter of a window, but at most
  /// 128.
  std::optional<std::int64_t> overlap{};
  /// The unit of each span's `begin` and `end`.
  OffsetUnit offsets = OffsetUnit::bytes;
  /// As in `EncodeOptions`.
  std::function<Status()> between_chunks{};
};

/// How the labels of a word's tokens are combined. These are the strategies of transformers' pipeline.
enum class Aggregation : std::uint8_t {
  simple,   ///< Each token keeps its own label, so an entity may be part of a word.
  first,    ///< A word gets the label of its first token.
  average,  ///< A word gets the label with the highest mean probability.
  max,      ///< A word gets the label of its most certain token.
};

struct EntityOptions {
  Aggregation aggregation = Aggregation::simple;
  WindowOptions windows{};
};

struct AnswerOptions {
  std::int64_t max_answer_tokens = 30;
  /// Whether the answer is empty if the model finds none. Use it for a model that was trained on SQuAD 2.
  bool allow_no_answer = false;
  WindowOptions windows{};
};

/// An entity or an answer.
struct TextSpan {
  std::int64_t text = 0;            ///< The index of the text or the passage that it is in.
  std::int64_t begin = 0, end = 0;  ///< Its offsets there.
  std::string label{};              ///< An entity's type, such as "PER".
  float score = 0;                  ///< A probability.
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
  /// Like `score`, but gives the probability of each label, as transformers' pipeline does. No saved prompt
  /// applies. `encoder().labels()` has the labels' names.
  Result<Tensor> classify(Texts texts, const TextEncodeOptions& options = {},
                          const Context& context = Context::shared()) const noexcept;
  /// Returns the entities of all the texts, in order. The model must have a head for token classification.
  [[nodiscard]] Result<std::vector<TextSpan>> find_entities(
      Texts texts, const EntityOptions& options = {},
      const Context& context = Context::shared()) const noexcept;
  /// Returns the best answer to each question, as a span of its passage.
  [[nodiscard]] Result<std::vector<TextSpan>> answer(
      Texts questions, Texts passages, const AnswerOptions& options = {},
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

  [[nodiscard]] Tensor run(decltype(&Encoder::encode_ids) method, Texts texts, std::string_view prompt,
                           const TextEncodeOptions& options, const Context& context) const;
  /// Returns the prompt that sentence-transformers would use.
  [[nodiscard]] std::string_view prompt_for(const TextEncodeOptions& options) const;

  Encoder encoder_;
  Tokenizer tokenizer_;
  std::shared_ptr<const Prompts> prompts_;
  std::int64_t max_tokens_;
};

}  // namespace raglan
