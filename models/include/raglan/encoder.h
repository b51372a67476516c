// Published encoders of the BERT family, on token ids with no padding. Link `Raglan::models`.
// <raglan/text_encoder.h> takes texts.
#pragma once

#include <raglan/precision.h>
#include <raglan/tensor.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

namespace raglan {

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

  /// Returns [texts, `output_size`], pooled and normalised as the model's settings say. A text with no tokens
  /// gives zeros.
  Result<Tensor> encode_ids(const Tensor& ids, const EncodeOptions& options = {},
                            const Context& context = Context::shared()) const noexcept;
  /// Returns [tokens, `hidden_size`], with the LoD of `ids`.
  Result<Tensor> token_states(const Tensor& ids, const EncodeOptions& options = {},
                              const Context& context = Context::shared()) const noexcept;
  /// Returns [texts, `num_labels`], from the head of a reranker or a classifier.
  Result<Tensor> score_ids(const Tensor& ids, const EncodeOptions& options = {},
                           const Context& context = Context::shared()) const noexcept;

  /// Like `score_ids`, but without the activation that the model's settings put on the scores.
  Result<Tensor> logits_of_ids(const Tensor& ids, const EncodeOptions& options = {},
                               const Context& context = Context::shared()) const noexcept;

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
