#include "bindings/c/text/texts.h"

using namespace raglan;

namespace {

raglan_status run_on_texts(decltype(&TextEncoder::encode) method, raglan_tensor** out,
                           const raglan_encoder* encoder, const char* const* texts, const size_t* sizes,
                           size_t count, const raglan_encode_options* options,
                           const raglan_context* context) {
  return c::call("Encoder", [&] {
    std::int64_t num_truncated = 0;
    TextEncodeOptions own{.num_truncated = &num_truncated};
    std::vector<std::string_view> second_texts;
    const std::uint32_t fields = options == nullptr ? 0 : c::checked_fields(options->fields, 5);
    if (fields > 0 && options->second_texts != nullptr) {
      second_texts = c::text_views("second_texts", options->second_texts,
                                   fields > 1 ? options->second_sizes : nullptr, count);
      own.second_texts = second_texts;
    }
    if (fields > 2 && options->prompt != nullptr) own.prompt = options->prompt;
    if (fields > 3) own.overlap = c::if_given(options->overlap);
    Status status =
        c::commit(out, (c::value("encoder", encoder).*method)(c::text_views("texts", texts, sizes, count),
                                                              own, c::context(context)));
    if (status && fields > 4 && options->num_truncated != nullptr) *options->num_truncated = num_truncated;
    return status;
  });
}

raglan_status run_on_ids(decltype(&Encoder::encode_ids) method, raglan_tensor** out,
                         const raglan_encoder* encoder, const raglan_tensor* ids,
                         const raglan_tensor* token_types, const raglan_context* context) {
  return c::call("Encoder", [&] {
    EncodeOptions options;
    if (token_types != nullptr) options.token_types = c::value("token_types", token_types);
    return c::commit(out, (c::value("encoder", encoder).encoder().*method)(c::value("ids", ids), options,
                                                                           c::context(context)));
  });
}

std::int64_t size_or_zero(const raglan_encoder* encoder, decltype(&Encoder::hidden_size) getter) {
  return encoder != nullptr ? (c::value("encoder", encoder).encoder().*getter)() : 0;
}

}  // namespace

raglan_status raglan_encoder_load(raglan_encoder** out, const char* folder,
                                  const raglan_encoder_options* options, const raglan_context* context) {
  return c::call("Encoder", [&] {
    TextEncoderLoadOptions own;
    const std::uint32_t fields = options == nullptr ? 0 : c::checked_fields(options->fields, 3);
    if (fields > 0) own.precision = c::precision(options->precision);
    if (fields > 1) own.max_tokens = c::if_given(options->max_tokens);
    if (fields > 2) own.ignore_chat_template = options->ignore_chat_template;
    return c::commit(out, TextEncoder::load(c::present("folder", folder), own, c::context(context)));
  });
}

void raglan_encoder_free(raglan_encoder* encoder) { delete reinterpret_cast<TextEncoder*>(encoder); }

raglan_status raglan_encoder_encode(raglan_tensor** out, const raglan_encoder* encoder,
                                    const char* const* texts, const size_t* sizes, size_t count,
                                    const raglan_encode_options* options, const raglan_context* context) {
  return run_on_texts(&TextEncoder::encode, out, encoder, texts, sizes, count, options, context);
}

raglan_status raglan_encoder_score(raglan_tensor** out, const raglan_encoder* encoder,
                                   const char* const* texts, const size_t* sizes, size_t count,
                                   const raglan_encode_options* options, const raglan_context* context) {
  return run_on_texts(&TextEncoder::score, out, encoder, texts, sizes, count, options, context);
}

raglan_status raglan_encoder_classify(raglan_tensor** out, const raglan_encoder* encoder,
                                      const char* const* texts, const size_t* sizes, size_t count,
                                      const raglan_encode_options* options, const raglan_context* context) {
  return run_on_texts(&TextEncoder::classify, out, encoder, texts, sizes, count, options, context);
}

raglan_status raglan_encoder_encode_ids(raglan_tensor** out, const raglan_encoder* encoder,
                                        const raglan_tensor* ids, const raglan_tensor* token_types,
                                        const raglan_context* context) {
  return run_on_ids(&Encoder::encode_ids, out, encoder, ids, token_types, context);
}

raglan_status raglan_encoder_score_ids(raglan_tensor** out, const raglan_encoder* encoder,
                                       const raglan_tensor* ids, const raglan_tensor* token_types,
                                       const raglan_context* context) {
  return run_on_ids(&Encoder::score_ids, out, encoder, ids, token_types, context);
}

raglan_status raglan_encoder_token_states(raglan_tensor** out, const raglan_encoder* encoder,
                                          const raglan_tensor* ids, const raglan_tensor* token_types,
                                          const raglan_context* context) {
  return run_on_ids(&Encoder::token_states, out, encoder, ids, token_types, context);
}

int64_t raglan_encoder_hidden_size(const raglan_encoder* encoder) {
  return size_or_zero(encoder, &Encoder::hidden_size);
}
int64_t raglan_encoder_output_size(const raglan_encoder* encoder) {
  return size_or_zero(encoder, &Encoder::output_size);
}
int64_t raglan_encoder_num_labels(const raglan_encoder* encoder) {
  return size_or_zero(encoder, &Encoder::num_labels);
}
const char* raglan_encoder_label(const raglan_encoder* encoder, int64_t index) {
  if (index < 0 || index >= raglan_encoder_num_labels(encoder)) return nullptr;
  return c::value("encoder", encoder).encoder().labels()[index].c_str();
}
int64_t raglan_encoder_max_tokens(const raglan_encoder* encoder) {
  return encoder != nullptr ? c::value("encoder", encoder).max_tokens() : 0;
}

const raglan_tokenizer* raglan_encoder_tokenizer(const raglan_encoder* encoder) {
  return encoder != nullptr
             ? reinterpret_cast<const raglan_tokenizer*>(&c::value("encoder", encoder).tokenizer())
             : nullptr;
}

const char* raglan_encoder_saved_prompt(const raglan_encoder* encoder, const char* name) {
  if (encoder == nullptr || name == nullptr) return nullptr;
  // The view is of a whole `std::string`, so it ends in a NUL.
  const std::optional<std::string_view> prompt = c::value("encoder", encoder).saved_prompt(name);
  return prompt ? prompt->data() : nullptr;
}
