#include "models/bert.h"

#include <raglan/ops.h>

#include <algorithm>

namespace raglan::models {
namespace {

/// The first row of each sequence that has one.
Tensor first_rows(const Tensor& x, const Context& context) {
  std::vector<std::int64_t> lengths = x.lod().lengths(0);
  for (std::int64_t& length : lengths) length = std::min<std::int64_t>(length, 1);
  const Tensor counts = *Tensor::view(lengths.data(), {std::ssize(lengths)});
  return *sequence_slice(x, *fill(counts, 0), counts, context);
}

}  // namespace

Bert::Bert(const Settings& settings, const Checkpoint& file) : settings_(settings) {
  const std::int64_t width = settings.hidden_size;
  const std::string embeddings = file.prefix() + "embeddings.";
  words_ = file.table(embeddings + "word_embeddings", settings.words, width);
  positions_ = file.table(embeddings + "position_embeddings", settings.positions, width);
  if (settings.token_types > 0) {
    types_ = file.table(embeddings + "token_type_embeddings", settings.token_types, width);
  }
  first_norm_ = file.norm(embeddings + "LayerNorm", width);

  const BlockNames& names = settings.family.block;
  for (std::int64_t layer = 0; layer < settings.layers; ++layer) {
    const std::string block = file.prefix() + names.list + "." + std::to_string(layer) + ".";
    blocks_.push_back(
        {.query = file.linear(block + names.query, width, width),
         .key = file.linear(block + names.key, width, width),
         .value = file.linear(block + names.value, width, width),
         .attn_out = file.linear(block + names.attn_out, width, width),
         .attn_norm = file.norm(block + names.attn_norm, width),
         .ffn_up = file.linear(block + names.ffn_up, width, settings.intermediate_size, settings.activation),
         .ffn_down = file.linear(block + names.ffn_down, settings.intermediate_size, width),
         .ffn_norm = file.norm(block + names.ffn_norm, width)});
  }
  if (settings.labels == 0) return;
  const HeadNames& head = settings.family.head;
  head_ = {
      file.linear((head.hidden_has_prefix ? file.prefix() : "") + head.hidden, width, width, head.activation),
      file.linear(head.labels, width, settings.labels, settings.score_activation)};
}

Tensor Bert::add_and_normalize(const Norm& norm, Tensor x, const Tensor& residual,
                               const Context& context) const {
  layer_norm_into(
      x, x, {.scale = norm.scale, .bias = norm.bias, .residual = residual, .epsilon = settings_.epsilon},
      context)
      .throw_if_error();
  return x;
}

Tensor Bert::apply(const Block& block, const Tensor& queries, const Tensor& x, const Context& context) const {
  const auto heads = [&](const Linear& layer, const Tensor& rows) {
    return *reshape(*layer(rows, context),
                    {rows.shape()[0], settings_.heads, settings_.hidden_size / settings_.heads}, context);
  };
  const Tensor attended = *sequence_attention(heads(block.query, queries), heads(block.key, x),
                                              heads(block.value, x), {}, context);
  const Tensor attn_result = add_and_normalize(
      block.attn_norm, *block.attn_out(*reshape(attended, queries.shape(), context), context), queries,
      context);

  Tensor intermediate = *block.ffn_up(attn_result, context);
  if (settings_.uses_tanh_gelu) {
    gelu_into(intermediate, intermediate, {.approximate = GeluApproximation::tanh}, context).throw_if_error();
  }
  return add_and_normalize(block.ffn_norm, *block.ffn_down(intermediate, context), attn_result, context);
}

Tensor Bert::states(const Tokens& tokens, Wanted wanted, const Context& context) const {
  const auto look_up = [&](const Tensor& ids, const Tensor& table) {
    return *lookup_table(ids, table, {}, context);
  };
  Tensor x = look_up(tokens.ids, words_);
  if (settings_.token_types > 0) {
    elementwise_add_into(x, x, look_up(tokens.types, types_), {}, context).throw_if_error();
  }
  x = add_and_normalize(first_norm_, x, look_up(tokens.positions, positions_), context);
  for (const Block& block : blocks_) {
    // If only each text's first token is needed, the last block computes no other rows.
    const bool only_first = wanted == Wanted::first_tokens && &block == &blocks_.back();
    x = apply(block, only_first ? first_rows(x, context) : x, x, context);
  }
  return x;
}

Tensor Bert::token_states(const Tokens& tokens, const Context& context) const {
  return states(tokens, Wanted::all_tokens, context);
}

Tensor Bert::vectors(const Tokens& tokens, const Context& context) const {
  const bool only_first = settings_.poolings == std::vector{PoolType::first};
  const Tensor x = states(tokens, only_first ? Wanted::first_tokens : Wanted::all_tokens, context);
  TensorList parts;
  for (const PoolType pooling : settings_.poolings) parts.push_back(*sequence_pool(x, pooling, {}, context));
  const Tensor pooled = *concat(parts, {.axis = 1}, context);
  return settings_.normalizes ? *l2_normalize(pooled, {}, context) : pooled;
}

Tensor Bert::scores(const Tokens& tokens, const Context& context) const {
  Tensor x = *sequence_first_step(states(tokens, Wanted::first_tokens, context), context);
  for (const Linear& layer : head_) x = *layer(x, context);
  return x;
}

}  // namespace raglan::models
