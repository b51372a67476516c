#include "bindings/c/text/texts.h"

using namespace raglan;

namespace {

const raglan_tensor* column_of(const raglan_tokens* tokens, std::optional<Tensor> Tokens::* column) {
  if (tokens == nullptr) return nullptr;
  const std::optional<Tensor>& tensor = c::value("tokens", tokens).*column;
  return tensor ? reinterpret_cast<const raglan_tensor*>(&*tensor) : nullptr;
}

}  // namespace

raglan_status raglan_tokenizer_load(raglan_tokenizer** out, const char* path) {
  return c::call("Tokenizer", [&] { return c::commit(out, Tokenizer::load(c::present("path", path))); });
}

void raglan_tokenizer_free(raglan_tokenizer* tokenizer) { delete reinterpret_cast<Tokenizer*>(tokenizer); }

raglan_status raglan_tokenizer_tokenize(raglan_tokens** out, const raglan_tokenizer* tokenizer,
                                        const char* const* texts, const size_t* sizes, size_t count,
                                        const raglan_tokenize_options* options,
                                        const raglan_context* context) {
  return c::call("Tokenizer", [&] {
    TokenizeOptions own;
    std::vector<std::string_view> second_texts;
    const std::uint32_t fields = options == nullptr ? 0 : c::checked_fields(options->fields, 7);
    if (fields > 0 && options->second_texts != nullptr) {
      second_texts = c::text_views("second_texts", options->second_texts,
                                   fields > 1 ? options->second_sizes : nullptr, count);
      own.second_texts = second_texts;
    }
    if (fields > 2 && options->prefix != nullptr) own.prefix = options->prefix;
    if (fields > 3) own.max_tokens = c::if_given(options->max_tokens);
    if (fields > 4) own.overlap = c::if_given(options->overlap);
    if (fields > 5) own.add_special_tokens = options->add_special_tokens;
    if (fields > 6 && options->offsets) own.offsets = OffsetUnit::bytes;
    return c::commit(out,
                     c::value("tokenizer", tokenizer)
                         .tokenize(c::text_views("texts", texts, sizes, count), own, c::context(context)));
  });
}

int64_t raglan_tokenizer_vocab_size(const raglan_tokenizer* tokenizer) {
  return tokenizer != nullptr ? c::value("tokenizer", tokenizer).vocab_size() : 0;
}

const char* raglan_tokenizer_token_of(size_t* size, const raglan_tokenizer* tokenizer, int64_t id) {
  const auto token = tokenizer != nullptr ? c::value("tokenizer", tokenizer).token_of(id) : std::nullopt;
  if (size != nullptr) *size = token ? token->size() : 0;
  return token ? token->data() : nullptr;
}

int64_t raglan_tokenizer_id_of(const raglan_tokenizer* tokenizer, const char* token) {
  return tokenizer != nullptr && token != nullptr ? c::value("tokenizer", tokenizer).id_of(token).value_or(-1)
                                                  : -1;
}

const raglan_tensor* raglan_tokens_ids(const raglan_tokens* tokens) {
  return tokens != nullptr ? reinterpret_cast<const raglan_tensor*>(&c::value("tokens", tokens).ids)
                           : nullptr;
}
const raglan_tensor* raglan_tokens_token_types(const raglan_tokens* tokens) {
  return column_of(tokens, &Tokens::token_types);
}
const raglan_tensor* raglan_tokens_offsets(const raglan_tokens* tokens) {
  return column_of(tokens, &Tokens::offsets);
}
const raglan_tensor* raglan_tokens_word_ids(const raglan_tokens* tokens) {
  return column_of(tokens, &Tokens::word_ids);
}
const raglan_tensor* raglan_tokens_sequence_ids(const raglan_tokens* tokens) {
  return column_of(tokens, &Tokens::sequence_ids);
}

int64_t raglan_tokens_num_truncated(const raglan_tokens* tokens) {
  return tokens != nullptr ? c::value("tokens", tokens).num_truncated : 0;
}

void raglan_tokens_free(raglan_tokens* tokens) { delete reinterpret_cast<Tokens*>(tokens); }
