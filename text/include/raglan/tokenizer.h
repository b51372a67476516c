// Turns texts into token ids, as Hugging Face's tokenizers do. Link `Raglan::text`.
#pragma once

#include <raglan/tensor.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace raglan {

/// Texts in UTF-8.
using Texts = std::span<const std::string_view>;

/// The unit of a token's offsets.
enum class OffsetUnit : std::uint8_t {
  none,        ///< No offsets are computed.
  bytes,       ///< Bytes of UTF-8.
  characters,  ///< Code points, as Python indexes a string.
};

struct TokenizeOptions {
  /// If this is given, it has an entry for each text. A text and its entry form one sequence, as a query and
  /// a document do for a reranker.
  std::optional<Texts> second_texts{};
  /// Text to put before each first text, such as a model's prompt. With `overlap`, each window starts with
  /// it.
  std::string_view prefix{};
  /// The most tokens in a sequence, special ones included. The longer text of a pair is truncated first.
  std::optional<std::int64_t> max_tokens{};
  /// If this is given, a long text is not truncated. It is cut into windows of at most `max_tokens`, each of
  /// which repeats this many tokens of the window before. In a pair, only the second text is cut.
  std::optional<std::int64_t> overlap{};
  /// Whether to add tokens such as `[CLS]` and `[SEP]`.
  bool add_special_tokens = true;
  /// Unless this is `none`, the result also has `offsets`, `word_ids` and `sequence_ids`.
  OffsetUnit offsets = OffsetUnit::none;
};

/// Each tensor is `int32` and on the host, and has a row for each token. All have the same LoD. It has a
/// sequence for each text or pair, or with `overlap` two levels: the texts, and then their windows.
struct Tokens {
  Tensor ids;
  /// It is absent if the model's folder says that it takes no token types.
  std::optional<Tensor> token_types{};
  /// [tokens, 2]: where each token begins and ends in its text. A token that the tokenizer adds, or one of
  /// the prefix, has 0 and 0.
  std::optional<Tensor> offsets{};
  /// Which word of its text each token is part of, counted from 0. A token that the tokenizer adds, or one of
  /// the prefix, has -1.
  std::optional<Tensor> word_ids{};
  /// 0 for a token of the first text, 1 for one of the second, and -1 for one that the tokenizer adds.
  std::optional<Tensor> sequence_ids{};
  /// How many texts or pairs were truncated.
  std::int64_t num_truncated = 0;
};

/// A tokenizer is immutable, and keeps no file open. Copies share the vocabulary, and many threads may call
/// one tokenizer at once.
class RAGLAN_API Tokenizer {
 public:
  /// Reads a model's folder as transformers does, or a `tokenizer.json` alone as `tokenizers` does. Any
  /// setting that is not implemented is refused, with its name in the message.
  static Result<Tokenizer> load(const std::filesystem::path& path) noexcept;

  /// Runs on the context's threads. Invalid UTF-8 is refused with its position, as is a text of 2 GiB or
  /// more.
  [[nodiscard]] Result<Tokens> tokenize(Texts texts, const TokenizeOptions& options = {},
                                        const Context& context = Context::shared()) const noexcept;

  /// One more than the highest id.
  [[nodiscard]] std::int64_t vocab_size() const noexcept;
  /// The token as the vocabulary spells it, such as "##ing". It is valid while the tokenizer exists.
  [[nodiscard]] std::optional<std::string_view> token_of(std::int64_t id) const noexcept;
  [[nodiscard]] std::optional<std::int64_t> id_of(std::string_view token) const noexcept;
  /// The id of the token that a model's folder gives a role, such as "eos_token".
  [[nodiscard]] std::optional<std::int64_t> id_of_role(std::string_view role) const noexcept;
  /// Whether a model's folder gives the token a role, or lists it as an extra special token.
  [[nodiscard]] bool is_special(std::int64_t id) const noexcept;

  // A move is a copy, so that no tokenizer is ever empty.
  Tokenizer(const Tokenizer&) = default;
  Tokenizer& operator=(const Tokenizer&) = default;

 private:
  struct Parts;
  explicit Tokenizer(std::shared_ptr<const Parts> parts) noexcept : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

}  // namespace raglan
