// Published encoders of the BERT family, on token ids with no padding. Link `Raglan::models`.
#pragma once

#include <raglan/tensor.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

namespace raglan {

struct EncodeOptions {
  /// Which text of a pair each token is in: a column of as many integers as the ids. Zeros if it is left out.
  std::optional<Tensor> token_types{};
  /// A large batch goes through the network in chunks, and this is called between them, on the calling
  /// thread. If it gives a failure, the call ends with that. It is the way to cancel a long call.
  std::function<Status()> between_chunks{};
};

/// It computes in `float32`, never changes, and keeps no file open. Copies share it, and many threads may
/// call it at once. Call it with a context of the device that it was loaded on.
///
/// `ids` is a column of `int32` or `int64` with a LoD, whose sequences are texts with their special tokens.
/// It may be on the host or on that device. A text's result has the same bits in any batch.
class Encoder {
 public:
  /// Reads a folder as Hugging Face or sentence-transformers save it, and packs its weights. Whatever in it
  /// is not implemented is refused by name.
  static Result<Encoder> load(const std::filesystem::path& folder,
                              const Context& context = Context::shared()) noexcept;

  /// [texts, `output_size`], pooled and normalised as the folder says. A text of no tokens gives zeros.
  Result<Tensor> encode_ids(const Tensor& ids, const EncodeOptions& options = {},
                            const Context& context = Context::shared()) const noexcept;
  /// [tokens, `hidden_size`], with the LoD of `ids`.
  Result<Tensor> token_states(const Tensor& ids, const EncodeOptions& options = {},
                              const Context& context = Context::shared()) const noexcept;
  /// [texts, `num_labels`], from the head of a reranker or a classifier.
  Result<Tensor> score_ids(const Tensor& ids, const EncodeOptions& options = {},
                           const Context& context = Context::shared()) const noexcept;

  [[nodiscard]] std::int64_t hidden_size() const noexcept;
  [[nodiscard]] std::int64_t output_size() const noexcept;
  /// 0 if it has no head.
  [[nodiscard]] std::int64_t num_labels() const noexcept;
  /// 0 if it takes none.
  [[nodiscard]] std::int64_t num_token_types() const noexcept;
  /// Where the folder says to cut a text. A longer one is refused only if the model has no positions for it.
  [[nodiscard]] std::int64_t max_tokens() const noexcept;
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
