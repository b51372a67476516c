#pragma once

#include <raglan/tokenizer.h>

#include "text/token_reader.h"

namespace raglan::text {

/// Finished sequences, end to end. The last three columns are filled only if offsets are wanted.
struct TokenColumns {
  std::vector<std::int64_t> windows;  ///< For each text, how many sequences it became.
  std::vector<std::int64_t> lengths;
  std::vector<std::int32_t> ids, types, offsets, word_ids, sequence_ids;
  std::int64_t num_truncated = 0;
};

/// Truncates texts or cuts them into windows, and adds the special tokens.
class SequenceBuilder {
 public:
  /// Refuses options that do not fit together.
  static void check(const Pipeline& pipeline, const TokenizeOptions& options);

  SequenceBuilder(const Pipeline& pipeline, const TokenizeOptions& options, std::size_t text_bytes);

  /// Adds `text`, which is number `index` of the call, with its second text if the options have those.
  void add(std::string_view text, std::size_t index, TokenColumns& out);

 private:
  using Parts = std::array<std::span<const Token>, 2>;

  void add_windows(std::size_t index, std::size_t prefix_tokens, TokenColumns& out) const;
  void add_sequence(const Parts& parts, TokenColumns& out) const;

  const TokenizeOptions& options_;
  const Template& template_;
  const std::int64_t budget_;  ///< The tokens that the texts of a sequence may have together.
  Worker worker_;
  std::string prefixed_;
  std::array<std::vector<Token>, 2> tokens_;
};

}  // namespace raglan::text
