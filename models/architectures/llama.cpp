// Llama (Touvron et al., 2023): causal pre-norm blocks with RMSNorm, rotary positions, grouped-query
// attention and SwiGLU. Mistral adds a sliding window, Qwen2 a bias on the projections, and Qwen3 a norm on
// each query and key.
#include "models/backbone.h"
#include "models/blocks/attention.h"
#include "models/blocks/feed_forward.h"
#include "models/blocks/rotary.h"

namespace raglan::models {
namespace {

struct Settings {
  explicit Settings(const JsonFile& config)
      : type(config.text("model_type")),
        width(config.size("hidden_size")),
        heads(config.size("num_attention_heads")),
        // If this key is missing, rather than null, transformers has a default for each family.
        key_heads(config.size("num_key_value_heads", type == "llama" || config.is_null("num_key_value_heads")
                                                         ? heads
                                                     : type == "mistral" ? 8
                                                                         : 32)),
        head_size(config.size("head_dim", type == "qwen3" ? 128 : std::max<std::int64_t>(width / heads, 1))),
        epsilon(config.number("rms_norm_eps", 1e-6)),
        output_bias((type == "llama" || type == "qwen3") && config.flag("attention_bias", false)),
        projection_bias(output_bias || type == "qwen2"),
        ffn_bias(type == "llama" && config.flag("mlp_bias", false)) {
    if (heads % key_heads != 0) {
      config.refuse_value("num_key_value_heads", "a divisor of num_attention_heads");
    }
  }

  std::string type;
  std::int64_t width, heads, key_heads, head_size;
  double epsilon;
  bool output_bias, projection_bias, ffn_bias;
};

SequenceAttentionOptions mask_of(const JsonFile& config, const std::string& type, std::int64_t layer) {
  const bool is_causal = config.flag("is_causal", true);
  const bool may_slide = type == "mistral" || (type != "llama" && config.flag("use_sliding_window", false));
  const bool slides =
      may_slide && !config.is_null("sliding_window") &&
      has_window(config, layer, type == "mistral" || layer >= config.size("max_window_layers", 28, 0));
  if (!slides) return {.causal = is_causal};
  // With a causal mask, transformers' `sliding_window` includes the query's own position, and our `window`
  // does not.
  return {.causal = is_causal, .window = config.size("sliding_window", 4096) - (is_causal ? 1 : 0)};
}

class Llama final : public Backbone {
 public:
  explicit Llama(const ModelSource& source)
      : Llama(source.config, source.backbone("embed_tokens.weight", "model.")) {}

  [[nodiscard]] Tensor states(const TokenBatch& tokens, std::optional<PoolType> /*pooling*/,
                              const Context& context) const override {
    const Rotation rotate = rotary_.for_batch(tokens.lod, context);
    const auto prepared = [&](const std::optional<RmsNorm>& norm, const Tensor& heads) {
      return rotate(norm ? (*norm)(heads, context) : heads, context);
    };
    Tensor x = embed(tokens.column(tokens.ids, context), words_, context);
    for (const Block& block : blocks_) {
      const auto [q, k, v] = block.attention.project(block.attn_norm(x, context), context);
      add_in_place(x,
                   block.attention.attend(prepared(block.query_norm, q), prepared(block.key_norm, k), v,
                                          block.mask, context),
                   context);
      add_in_place(x, block.ffn(block.ffn_norm(x, context), context), context);
    }
    return last_norm_(x, context);
  }

  [[nodiscard]] Head load_head(const ModelSource& source) const override {
    const JsonFile& config = source.config;
    const HeadSettings& head = source.folder.head;
    const bool has_bias =
        head.task == EncoderTask::question_answering ||
        (head.task == EncoderTask::token_classification && config.flag("token_classification_bias", true));
    Head::Layout layout{.pooling = PoolType::last};
    if (config.at("pad_token_id").is_number_unsigned()) {
      layout.padding_id = config.size("pad_token_id", {}, 0);
    }
    return {head, layout, source.top_level()[output_name(head.task, "score")], settings_.width, has_bias};
  }

  [[nodiscard]] Sizes sizes() const override { return {settings_.width, words_.shape()[0], positions_, 0}; }

 private:
  struct Block {
    RmsNorm attn_norm;
    SelfAttention attention;
    std::optional<RmsNorm> query_norm, key_norm;
    SequenceAttentionOptions mask;
    RmsNorm ffn_norm;
    FeedForward ffn;
  };

  Llama(const JsonFile& config, const Weights& weights)
      : settings_(config),
        positions_(config.size("max_position_embeddings")),
        rotary_(config, config.is_set("rope_scaling") ? "rope_scaling" : "rope_parameters",
                config.number("rope_theta", 10'000), settings_.head_size),
        words_(weights["embed_tokens"].table(config.size("vocab_size"), settings_.width)),
        last_norm_(weights["norm"], settings_.width, settings_.epsilon) {
    for (std::int64_t layer = 0; layer < config.size("num_hidden_layers"); ++layer) {
      blocks_.push_back(load_block(config, weights["layers"][layer], layer));
    }
  }

  [[nodiscard]] Block load_block(const JsonFile& config, const Weights& weights, std::int64_t layer) const {
    const Settings& s = settings_;
    const Weights attention = weights["self_attn"];
    const auto projection = [&](const char* name, std::int64_t heads) {
      return attention[name].unpacked(s.width, heads * s.head_size, s.projection_bias);
    };
    const auto head_norm = [&](const char* name) {
      return s.type == "qwen3" ? std::optional(RmsNorm(attention[name], s.head_size, s.epsilon))
                               : std::nullopt;
    };
    const std::int64_t ffn_width = config.size("intermediate_size");
    const auto widening = [&](const char* name) {
      return weights["mlp"][name].unpacked(s.width, ffn_width, s.ffn_bias);
    };
    return {.attn_norm = {weights["input_layernorm"], s.width, s.epsilon},
            .attention = {weights,
                          {projection("q_proj", s.heads), projection("k_proj", s.key_heads),
                           projection("v_proj", s.key_heads)},
                          attention["o_proj"].linear(s.heads * s.head_size, s.width, s.output_bias),
                          s.head_size},
            .query_norm = head_norm("q_norm"),
            .key_norm = head_norm("k_norm"),
            .mask = mask_of(config, s.type, layer),
            .ffn_norm = {weights["post_attention_layernorm"], s.width, s.epsilon},
            .ffn = {weights.packed({widening("gate_proj"), widening("up_proj")},
                                   activation_at(config, "hidden_act", "silu"), /*gated=*/true),
                    weights["mlp.down_proj"].linear(ffn_width, s.width, s.ffn_bias)}};
  }

  Settings settings_;
  std::int64_t positions_;
  Rotary rotary_;
  Tensor words_;
  RmsNorm last_norm_;
  std::vector<Block> blocks_;
};

}  // namespace
}  // namespace raglan::models

const raglan::models::Architecture& raglan::architectures::llama() {
  static constexpr auto types = std::to_array<std::string_view>({"llama", "mistral", "qwen2", "qwen3"});
  static constexpr models::Architecture architecture{types, models::load_backbone<models::Llama>};
  return architecture;
}
