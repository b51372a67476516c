// Published encoders, on token ids with no padding. Link `Raglan::models`.
// <raglan/text_encoder.h> takes texts.
#pragma once

#include <raglan/precision.h>
#include <raglan/tensor.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace raglan {

namespace models {
struct Architecture;
}

/// One of the functions in `architectures`, for `Encoder::load_one_of`.
using Architecture = const models::Architecture& (*)();

namespace architectures {
RAGLAN_API const models::Architecture&
bert();  ///< Also RoBERTa, XLM-RoBERTa, CamemBERT, DistilBERT and ELECTRA.
RAGLAN_API const models::Architecture& mpnet();
RAGLAN_API const models::Architecture& modern_bert();
RAGLAN_API const models::Architecture& llama();  ///< Also Mistral, Qwen2 and Qwen3.
RAGLAN_API const models::Architecture& static_embeddings();
}  // namespace architectures

/// What a model's head is for. Every model also gives vectors.
enum class EncoderTask : std::uint8_t {
  embedding,
  sequence_classification,
  token_classification,
  question_answering
};

struct EncoderLoadOptions {
  /// For the matrix products of the transformer's blocks. All else is computed in `float32`.
  Precision precision = Precision::float32;
};

struct EncodeOptions {
  /// For each token, which text of a pair it belongs to: a column with one integer for each id. Defaults to
  /// zeros.
  std::optional<Tensor> token_types{};
  /// A large batch goes through the network in chunks, and this function is called between them, on the
  /// calling thread. If it returns a failure, the call ends with that failure. Use it to cancel a long call.
  std::function<Status()> between_chunks{};
  /// How many tokens at the start of each text, special ones included, belong to a prompt. They are left out
  /// of a text's vector only if the model's pooling says so.
  std::int64_t prompt_tokens = 0;
};

/// An encoder is immutable, and keeps no file open. Copies share the weights, and many
/// threads may call one encoder at once. Call it with a context of the device that it was loaded on.
///
/// `ids` is a column of `int32` or `int64` with a LoD, whose sequences are texts with their special tokens.
/// `ids` may be on the host or on the encoder's device. A text's result is bit-identical in any batch.
class RAGLAN_API Encoder {
 public:
  /// Reads a folder saved by Hugging Face or sentence-transformers, and packs its weights. Any setting that
  /// is not implemented is refused, with its name in the message.
  static Result<Encoder> load(const std::filesystem::path& folder,
                              const Context& context = Context::shared()) noexcept;
  static Result<Encoder> load(const std::filesystem::path& folder, const EncoderLoadOptions& options,
                              const Context& context = Context::shared()) noexcept;
  /// Like `load`, but the program links only these `architectures`, and refuses a model of any other.
  static Result<Encoder> load_one_of(std::initializer_list<Architecture> architectures,
                                     const std::filesystem::path& folder,
                                     const EncoderLoadOptions& options = {},
                                     const Context& context = Context::shared()) noexcept;

  /// Returns [texts, `output_size`], pooled and normalised as the model's settings say. A text with no tokens
  /// pools to zeros.
  Result<Tensor> encode_ids(const Tensor& ids, const EncodeOptions& options = {},
                            const Context& context = Context::shared()) const noexcept;
  /// Returns [tokens, `hidden_size`], with the LoD of `ids`.
  Result<Tensor> token_states(const Tensor& ids, const EncodeOptions& options = {},
                              const Context& context = Context::shared()) const noexcept;
  /// Returns [texts, `num_labels`], from the head of a reranker or a classifier.
  Result<Tensor> score_ids(const Tensor& ids, const EncodeOptions& options = {},
                           const Context& context = Context::shared()) const noexcept;

  /// Like `score_ids`, but without the activation that the model's settings put on the scores. A head for
  /// tokens or for answers gives [tokens, `num_labels`], with the LoD of `ids`.
  Result<Tensor> logits_of_ids(const Tensor& ids, const EncodeOptions& options = {},
                               const Context& context = Context::shared()) const noexcept;
  /// Like `logits_of_ids`, but gives probabilities, as transformers' pipelines do. That is a softmax, or a
  /// sigmoid if there is one label or the problem is multi-label. A regression model gives its logits.
  Result<Tensor> classify_ids(const Tensor& ids, const EncodeOptions& options = {},
                              const Context& context = Context::shared()) const noexcept;

  [[nodiscard]] EncoderTask task() const noexcept;
  /// The name of each of the head's outputs.
  [[nodiscard]] std::span<const std::string> labels() const noexcept;
  [[nodiscard]] std::int64_t hidden_size() const noexcept;
  [[nodiscard]] std::int64_t output_size() const noexcept;
  /// 0 if the model has no head.
  [[nodiscard]] std::int64_t num_labels() const noexcept;
  /// 0 if the model takes no token types.
  [[nodiscard]] std::int64_t num_token_types() const noexcept;
  /// The length at which the model's settings say to truncate a text. A longer text is refused only if the
  /// model has too few positions for it.
  [[nodiscard]] std::int64_t max_tokens() const noexcept;
  /// The most tokens that the model has positions for.
  [[nodiscard]] std::int64_t max_positions() const noexcept;
  [[nodiscard]] Precision precision() const noexcept;
  [[nodiscard]] Device device() const noexcept;

  // A move is a copy, so that no encoder is ever empty.
  Encoder(const Encoder&) = default;
  Encoder& operator=(const Encoder&) = default;

 private:
  struct Model;
  explicit Encoder(std::shared_ptr<const Model> model) noexcept : model_(std::move(model)) {}

  std::shared_ptr<const Model> model_;
};

}  // namespace raglan
