#include "models/blocks/post_norm.h"

namespace raglan::models {
namespace {

bool is_tanh_gelu(const std::string& name) {
  return name == "gelu_new" || name == "gelu_fast" || name == "gelu_pytorch_tanh";
}

SelfAttention load_attention(const Weights& weights, const PostNormBlock::Names& names, std::int64_t width,
                             std::int64_t head_size) {
  const auto square = [&](const char* name) { return weights[name].unpacked(width, width); };
  return {weights,
          {square(names.query), square(names.key), square(names.value)},
          weights[names.attn_out].linear(width, width),
          head_size};
}

}  // namespace

LearnedEmbeddings::LearnedEmbeddings(const Weights& weights, const Settings& settings)
    : padding_id_(settings.padding_id),
      words_(weights["word_embeddings"].table(settings.vocab_size, settings.width)),
      positions_(weights["position_embeddings"].table(settings.positions, settings.width)),
      norm_(weights["LayerNorm"], settings.width, settings.epsilon) {
  if (settings.token_types > 0) {
    types_ = weights["token_type_embeddings"].table(settings.token_types, settings.width);
  }
  if (max_positions() < 1) {
    refuse(StatusCode::invalid_file, "its positions start after pad_token_id, at {}, but it has only {}",
           first_position(), settings.positions);
  }
}

Tensor LearnedEmbeddings::operator()(const TokenBatch& tokens, const Context& context) const {
  std::vector<std::int64_t> positions;
  for (const std::int64_t length : tokens.lod.lengths(0)) {
    for (std::int64_t token = 0, next = first_position(); token < length; ++token) {
      const std::int64_t id = tokens.ids[positions.size()];
      positions.push_back(id == padding_id_ ? id : next++);
    }
  }
  Tensor x = embed(tokens.column(tokens.ids, context), words_, context);
  if (types_) add_in_place(x, embed(tokens.column(tokens.types, context), *types_, context), context);
  return norm_.of_sum(x, embed(tokens.column(positions, context), positions_, context), context);
}

PostNormBlock::Settings::Settings(const JsonFile& config, const char* activation_key, std::int64_t width,
                                  std::int64_t head_size, std::int64_t ffn_width, double epsilon)
    : width(width),
      head_size(head_size),
      ffn_width(ffn_width),
      epsilon(epsilon),
      uses_tanh_gelu(is_tanh_gelu(config.text(activation_key, "gelu"))),
      activation(uses_tanh_gelu ? Activation::identity : activation_at(config, activation_key, "gelu")) {}

PostNormBlock::PostNormBlock(const Weights& weights, const Names& names, const Settings& settings)
    : attention_(load_attention(weights, names, settings.width, settings.head_size)),
      attn_norm_(weights[names.attn_norm], settings.width, settings.epsilon),
      ffn_{weights[names.ffn_up].linear(settings.width, settings.ffn_width, true, settings.activation),
           weights[names.ffn_down].linear(settings.ffn_width, settings.width), settings.uses_tanh_gelu},
      ffn_norm_(weights[names.ffn_norm], settings.width, settings.epsilon) {}

Tensor PostNormBlock::operator()(const Tensor& x, const SequenceAttentionOptions& options, bool only_first,
                                 const Context& context) const {
  const auto wanted = [&](const Tensor& all) {
    return only_first ? rows_of_each(
                            all, [](std::int64_t, std::int64_t) { return std::pair(0, 1); }, context)
                      : all;
  };
  const auto [q, k, v] = attention_.project(x, context);
  const Tensor attended =
      attn_norm_.of_sum(attention_.attend(wanted(q), k, v, options, context), wanted(x), context);
  return ffn_norm_.of_sum(ffn_(attended, context), attended, context);
}

}  // namespace raglan::models
