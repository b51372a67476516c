#include "models/bert.h"

#include <raglan/ops.h>

#include <algorithm>
#include <array>

namespace raglan::models {
namespace {

/// The first row of each sequence that has one.
Tensor first_rows(const Tensor& x, const Context& context) {
  std::vector<std::int64_t> lengths = x.lod().lengths(0);
  for (std::int64_t& length : lengths) length = std::min<std::int64_t>(length, 1);
  const Tensor counts = *Tensor::view(lengths.data(), {std::ssize(lengths)});
  return *sequence_slice(x, *fill(counts, 0), counts, context);
}

/// The q, k and v projections are fused, so that their input is read and converted once. In `int8`, v stays
/// separate, because its weights need different per-channel factors from those of q and k. That reduces the
/// error of MiniLM's vectors by a fifth.
std::vector<Linear> projections(const Checkpoint& file, const std::string& block, const Settings& settings,
                                Precision precision) {
  const auto joined = [&](const std::vector<std::string>& names) {
    return file.linear(names, settings.hidden_size, settings.hidden_size, precision);
  };
  const BlockNames& names = settings.family.block;
  const auto [query, key, value] = std::array{block + names.query, block + names.key, block + names.value};
  // Naming `Precision::int8` here would link its kernels into every program that uses the encoder.
  if (precision.name() == "int8") return {joined({query, key}), joined({value})};
  return {joined({query, key, value})};
}

}  // namespace

Bert::Bert(const Settings& settings, const Checkpoint& file, Precision precision) : settings_(settings) {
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
        {.qkv = projections(file, block, settings, precision),
         .attn_out = file.linear({block + names.attn_out}, width, width, precision),
         .attn_norm = file.norm(block + names.attn_norm, width),
         .ffn_up = file.linear({block + names.ffn_up}, width, settings.intermediate_size, precision,
                               settings.activation),
         .ffn_down = file.linear({block + names.ffn_down}, settings.intermediate_size, width, precision),
         .ffn_norm = file.norm(block + names.ffn_norm, width)});
  }
  if (settings.labels == 0) return;
  // The head runs once for each text, so a lower precision would cost accuracy and save no time.
  const HeadNames& head = settings.family.head;
  head_ =
      Head{file.linear({(head.hidden_has_prefix ? file.prefix() : "") + head.hidden}, width, width,
                       Precision::float32, head.activation),
           file.linear({head.labels}, width, settings.labels, Precision::float32),
           file.linear({head.labels}, width, settings.labels, Precision::float32, settings.score_activation)};
}

Tensor Bert::add_and_normalize(const Norm& norm, Tensor x, const Tensor& residual,
                               const Context& context) const {
  layer_norm_into(
      x, x, {.scale = norm.scale, .bias = norm.bias, .residual = residual, .epsilon = settings_.epsilon},
      context)
      .throw_if_error();
  return x;
}

Tensor Bert::apply(const Block& block, const Tensor& x, Wanted wanted, const Context& context) const {
  const auto wanted_rows = [&](const Tensor& all) {
    return wanted == Wanted::first_tokens ? first_rows(all, context) : all;
  };
  const std::int64_t heads = settings_.heads;
  TensorList qkv;
  for (const Linear& layer : block.qkv) {
    const std::int64_t count = layer.output_size() / settings_.hidden_size * heads;
    const Tensor joined =
        *reshape(*layer(x, context), {x.shape()[0], count, settings_.hidden_size / heads}, context);
    for (std::int64_t first = 0; first < count; first += heads) {
      qkv.push_back(*slice(joined, 1, {.start = first, .end = first + heads}, context));
    }
  }
  const Tensor attended = *sequence_attention(wanted_rows(qkv[0]), qkv[1], qkv[2], {}, context);
  const Tensor residual = wanted_rows(x);
  const Tensor attn_result = add_and_normalize(
      block.attn_norm, *block.attn_out(*reshape(attended, residual.shape(), context), context), residual,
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
    // If only each text's first token is needed, the last block drops the other rows after the projections.
    x = apply(block, x, &block == &blocks_.back() ? wanted : Wanted::all_tokens, context);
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

Tensor Bert::classify(const Tokens& tokens, Linear Head::* last, const Context& context) const {
  const Head& head = head_.value();  // NOLINT(bugprone-unchecked-optional-access): `Encoder` has checked.
  const Tensor x = *sequence_first_step(states(tokens, Wanted::first_tokens, context), context);
  return *(head.*last)(*head.hidden(x, context), context);
}

Tensor Bert::scores(const Tokens& tokens, const Context& context) const {
  return classify(tokens, &Head::scores, context);
}
Tensor Bert::logits(const Tokens& tokens, const Context& context) const {
  return classify(tokens, &Head::logits, context);
}

}  // namespace raglan::models
