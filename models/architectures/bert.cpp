// BERT (Devlin et al., 2018), and the models that differ from it mainly in names.
#include "models/backbone.h"
#include "models/blocks/post_norm.h"

namespace raglan::models {
namespace {

struct SettingNames {
  const char *width, *ffn_width, *layers, *heads, *activation;
};

/// The layers of a sequence-classification head: a hidden layer on the first token's state, and then the
/// output layer.
struct HeadNames {
  const char* hidden;
  bool hidden_is_in_backbone;
  Activation activation;
  const char* output;
};

constexpr SettingNames bert_settings{"hidden_size", "intermediate_size", "num_hidden_layers",
                                     "num_attention_heads", "hidden_act"};
constexpr PostNormBlock::Names bert_block{
    "attention.self.query",       "attention.self.key", "attention.self.value", "attention.output.dense",
    "attention.output.LayerNorm", "intermediate.dense", "output.dense",         "output.LayerNorm"};

struct Family {
  const char* prefix;
  HeadNames head;
  bool positions_start_after_padding = false;
  bool has_embedding_size = false;  ///< Whether the embeddings may be narrower than the states.
  bool is_distilled = false;        ///< DistilBERT has no token types, and a fixed epsilon.
  SettingNames settings = bert_settings;
  const char* blocks = "encoder.layer";
  PostNormBlock::Names block = bert_block;
};

Family family_of(const JsonFile& config) {
  constexpr Family roberta{.prefix = "roberta.",
                           .head = {"classifier.dense", false, Activation::tanh, "classifier.out_proj"},
                           .positions_start_after_padding = true};
  return config.chosen<Family>(
      "model_type",
      {{"bert", {.prefix = "bert.", .head = {"pooler.dense", true, Activation::tanh, "classifier"}}},
       {"roberta", roberta},
       {"xlm-roberta", roberta},
       {"camembert", roberta},
       {"electra",
        {.prefix = "electra.",
         .head = {"classifier.dense", false, Activation::gelu, "classifier.out_proj"},
         .has_embedding_size = true}},
       {"distilbert",
        {.prefix = "distilbert.",
         .head = {"pre_classifier", false, Activation::relu, "classifier"},
         .is_distilled = true,
         .settings = {"dim", "hidden_dim", "n_layers", "n_heads", "activation"},
         .blocks = "transformer.layer",
         .block = {"attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin",
                   "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"}}}});
}

constexpr std::string_view words_table = "embeddings.word_embeddings.weight";

class Bert final : public Backbone {
 public:
  explicit Bert(const ModelSource& source) : Bert(source, source.config, family_of(source.config)) {}

  [[nodiscard]] Tensor states(const TokenBatch& tokens, std::optional<PoolType> pooling,
                              const Context& context) const override {
    Tensor x = embeddings_(tokens, context);
    if (widening_) x = *(*widening_)(x, context);
    for (const PostNormBlock& block : blocks_) {
      x = block(x, {}, pooling == PoolType::first && &block == &blocks_.back(), context);
    }
    return x;
  }

  [[nodiscard]] Head load_head(const ModelSource& source) const override {
    const HeadSettings& head = source.folder.head;
    const Weights top = source.top_level();
    if (head.task != EncoderTask::sequence_classification) {
      return {head, {}, top[output_name(head.task)], block_.width};
    }
    const HeadNames& names = family_.head;
    const std::string prefix =
        names.hidden_is_in_backbone ? source.checkpoint.prefix_of(words_table, family_.prefix) : "";
    return {head,
            {.hidden = top[prefix + names.hidden].linear(block_.width, block_.width, true, names.activation)},
            top[names.output],
            block_.width};
  }

  [[nodiscard]] Sizes sizes() const override {
    return {block_.width, tables_.vocab_size, embeddings_.max_positions(), tables_.token_types};
  }

 private:
  Bert(const ModelSource& source, const JsonFile& config, const Family& family)
      : family_(family),
        block_(block_settings(source)),
        tables_{.width = family.has_embedding_size ? config.size("embedding_size", 128) : block_.width,
                .vocab_size = config.size("vocab_size"),
                .positions = config.size("max_position_embeddings", 512),
                .token_types = family.is_distilled ? 0 : config.size("type_vocab_size", 2),
                .epsilon = block_.epsilon,
                .padding_id = family.positions_start_after_padding
                                  ? std::optional(config.size("pad_token_id", 1, 0))
                                  : std::nullopt},
        embeddings_(source.backbone(words_table, family.prefix)["embeddings"], tables_) {
    const Weights weights = source.backbone(words_table, family.prefix);
    if (tables_.width != block_.width) {
      widening_ = weights["embeddings_project"].linear(tables_.width, block_.width);
    }
    for (std::int64_t layer = 0; layer < config.size(key_of(config, &SettingNames::layers)); ++layer) {
      blocks_.emplace_back(weights[family.blocks][layer], family.block, block_);
    }
  }

  /// Returns BERT's key, such as `hidden_size`, if the config has it, and otherwise the family's, such as
  /// DistilBERT's `dim`. transformers prefers them in that order.
  [[nodiscard]] const char* key_of(const JsonFile& config, const char* SettingNames::* setting) const {
    return (config.has(bert_settings.*setting) ? bert_settings : family_.settings).*setting;
  }

  [[nodiscard]] PostNormBlock::Settings block_settings(const ModelSource& source) const {
    const JsonFile& config = source.config;
    check_is_encoder(source);
    config.chosen<bool>("position_embedding_type", {{"absolute", true}}, "absolute");
    const std::int64_t width = config.size(key_of(config, &SettingNames::width));
    return {config,
            family_.settings.activation,
            width,
            head_size_of(config, key_of(config, &SettingNames::heads), width),
            config.size(family_.settings.ffn_width),
            family_.is_distilled ? 1e-12 : config.number("layer_norm_eps", 1e-12)};
  }

  Family family_;
  PostNormBlock::Settings block_;
  LearnedEmbeddings::Settings tables_;
  LearnedEmbeddings embeddings_;
  std::optional<Linear> widening_;
  std::vector<PostNormBlock> blocks_;
};

}  // namespace
}  // namespace raglan::models

const raglan::models::Architecture& raglan::architectures::bert() {
  static constexpr auto types = std::to_array<std::string_view>(
      {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"});
  static constexpr models::Architecture architecture{types, models::load_backbone<models::Bert>};
  return architecture;
}
