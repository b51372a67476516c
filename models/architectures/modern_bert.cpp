// ModernBERT (Warner et al., 2024): pre-norm blocks with rotary positions and GeGLU. Most of its layers
// attend only within a window.
#include "models/backbone.h"
#include "models/blocks/attention.h"
#include "models/blocks/feed_forward.h"
#include "models/blocks/rotary.h"

namespace raglan::models {
namespace {

class ModernBert final : public Backbone {
 public:
  explicit ModernBert(const ModelSource& source)
      : ModernBert(source, source.config, source.backbone("embeddings.tok_embeddings.weight", "model.")) {}

  [[nodiscard]] Tensor states(const TokenBatch& tokens, std::optional<PoolType> /*pooling*/,
                              const Context& context) const override {
    const Rotation global = global_rotary_.for_batch(tokens.lod, context);
    const Rotation local = local_rotary_.for_batch(tokens.lod, context);
    Tensor x = first_norm_(embed(tokens.column(tokens.ids, context), words_, context), context);
    for (const Block& block : blocks_) {
      const Rotation& rotate = block.window ? local : global;
      const auto [q, k, v] =
          block.attention.project(block.attn_norm ? (*block.attn_norm)(x, context) : x, context);
      add_in_place(x,
                   block.attention.attend(rotate(q, context), rotate(k, context), v, {.window = block.window},
                                          context),
                   context);
      add_in_place(x, block.ffn(block.ffn_norm(x, context), context), context);
    }
    return last_norm_(x, context);
  }

  [[nodiscard]] Head load_head(const ModelSource& source) const override {
    const JsonFile& config = source.config;
    const Weights top = source.top_level();
    return {source.folder.head,
            {.pooling = config.chosen<PoolType>(
                 "classifier_pooling", {{"cls", PoolType::first}, {"mean", PoolType::average}}, "cls"),
             .hidden = top["head.dense"].linear(width_, width_, config.flag("classifier_bias", false),
                                                activation_at(config, "classifier_activation", "gelu")),
             .norm = load_norm(config, top["head.norm"])},
            top["classifier"],
            width_};
  }

  [[nodiscard]] Sizes sizes() const override { return {width_, words_.shape()[0], positions_, 0}; }

 private:
  struct Block {
    std::optional<LayerNorm> attn_norm;  ///< The first block has none, because the embeddings are normalized.
    SelfAttention attention;
    std::optional<std::int64_t> window;
    LayerNorm ffn_norm;
    FeedForward ffn;
  };

  ModernBert(const ModelSource& source, const JsonFile& config, const Weights& weights)
      : width_(config.size("hidden_size")),
        head_size_(head_size_of(config, "num_attention_heads", width_)),
        positions_(config.size("max_position_embeddings", 8192)),
        global_rotary_(config, "rope_parameters/full_attention", config.number("global_rope_theta", 160'000),
                       head_size_),
        local_rotary_(config, "rope_parameters/sliding_attention", config.number("local_rope_theta", 10'000),
                      head_size_),
        words_(weights["embeddings.tok_embeddings"].table(config.size("vocab_size"), width_)),
        first_norm_(load_norm(config, weights["embeddings.norm"])),
        last_norm_(load_norm(config, weights["final_norm"])) {
    check_is_encoder(source);
    refuse_if_set(config, {"rope_scaling", "rope_parameters/rope_theta", "rope_parameters/rope_type"});
    // Older versions of transformers read this as "the same as global_rope_theta", and newer ones do not.
    if (config.is_null("local_rope_theta")) config.refuse_value("local_rope_theta", "a number");
    for (std::int64_t layer = 0; layer < config.size("num_hidden_layers"); ++layer) {
      blocks_.push_back(load_block(config, weights["layers"][layer], layer));
    }
  }

  [[nodiscard]] LayerNorm load_norm(const JsonFile& config, const Weights& weights) const {
    return {weights, width_, config.number("norm_eps", 1e-5), config.flag("norm_bias", false)};
  }

  [[nodiscard]] Block load_block(const JsonFile& config, const Weights& weights, std::int64_t layer) const {
    const bool attention_bias = config.flag("attention_bias", false);
    const bool ffn_bias = config.flag("mlp_bias", false);
    const std::int64_t ffn_width = config.size("intermediate_size");
    const bool is_local =
        has_window(config, layer, layer % config.size("global_attn_every_n_layers", 3) != 0);
    const std::int64_t window = config.size("sliding_window", config.size("local_attention", 128) / 2, 0);
    return {.attn_norm = layer > 0 ? std::optional(load_norm(config, weights["attn_norm"])) : std::nullopt,
            .attention = {weights, weights["attn.Wqkv"].unpacked_parts(3, width_, width_, attention_bias),
                          weights["attn.Wo"].linear(width_, width_, attention_bias), head_size_},
            .window = is_local ? std::optional(window) : std::nullopt,
            .ffn_norm = load_norm(config, weights["mlp_norm"]),
            .ffn = {weights.packed({weights["mlp.Wi"].unpacked(width_, 2 * ffn_width, ffn_bias)},
                                   activation_at(config, "hidden_activation", "gelu"), /*gated=*/true),
                    weights["mlp.Wo"].linear(ffn_width, width_, ffn_bias)}};
  }

  std::int64_t width_, head_size_, positions_;
  Rotary global_rotary_, local_rotary_;
  Tensor words_;
  LayerNorm first_norm_, last_norm_;
  std::vector<Block> blocks_;
};

}  // namespace
}  // namespace raglan::models

const raglan::models::Architecture& raglan::architectures::modern_bert() {
  static constexpr auto types = std::to_array<std::string_view>({"modernbert"});
  static constexpr models::Architecture architecture{types, models::load_backbone<models::ModernBert>};
  return architecture;
}
