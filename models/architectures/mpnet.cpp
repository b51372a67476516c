// MPNet (Song et al., 2020): RoBERTa with T5's relative position bias, which all its layers share.
#include <raglan/ops/transpose.h>

#include <bit>

#include "models/backbone.h"
#include "models/blocks/post_norm.h"

namespace raglan::models {
namespace {

constexpr PostNormBlock::Names block_names{"attention.attn.q", "attention.attn.k",    "attention.attn.v",
                                           "attention.attn.o", "attention.LayerNorm", "intermediate.dense",
                                           "output.dense",     "output.LayerNorm"};

/// Each direction has 16 buckets: one for each distance below 8, and then two for each doubling up to 128.
std::int64_t bucket_of(int offset) {
  const auto distance = static_cast<unsigned>(std::abs(offset));
  const unsigned bucket =
      distance < 8 ? distance : std::min<unsigned>(std::bit_width(distance * distance) + 1, 15);
  return bucket + (offset > 0 ? 16 : 0);
}

/// Returns the bias of each head, for each offset from a query to its key.
Tensor position_bias(const Tensor& table, const Context& context) {
  std::vector<std::int64_t> buckets;
  for (int offset = -128; offset <= 128; ++offset) buckets.push_back(bucket_of(offset));
  const Tensor ids = *Tensor::from_values<std::int64_t>(buckets, {std::ssize(buckets), 1}, context);
  return *transpose(embed(ids, table, context), {1, 0}, context)->clone(context);
}

class Mpnet final : public Backbone {
 public:
  explicit Mpnet(const ModelSource& source)
      : Mpnet(source, source.config, source.backbone("embeddings.word_embeddings.weight", "mpnet.")) {}

  [[nodiscard]] Tensor states(const TokenBatch& tokens, std::optional<PoolType> /*pooling*/,
                              const Context& context) const override {
    Tensor x = embeddings_(tokens, context);
    for (const PostNormBlock& block : blocks_) x = block(x, attention_, false, context);
    return x;
  }

  [[nodiscard]] Head load_head(const ModelSource& source) const override {
    const HeadSettings& head = source.folder.head;
    const Weights output = source.top_level()[output_name(head.task)];
    if (head.task != EncoderTask::sequence_classification) return {head, {}, output, tables_.width};
    return {head,
            {.hidden = output["dense"].linear(tables_.width, tables_.width, true, Activation::tanh)},
            output["out_proj"],
            tables_.width};
  }

  [[nodiscard]] Sizes sizes() const override {
    return {tables_.width, tables_.vocab_size, embeddings_.max_positions(), 0};
  }

 private:
  Mpnet(const ModelSource& source, const JsonFile& config, const Weights& weights)
      : tables_{.width = config.size("hidden_size"),
                .vocab_size = config.size("vocab_size"),
                .positions = config.size("max_position_embeddings", 512),
                .token_types = 0,
                .epsilon = config.number("layer_norm_eps", 1e-12),
                .padding_id = 1},
        embeddings_(weights["embeddings"], tables_) {
    check_is_encoder(source);
    const PostNormBlock::Settings block(config, "hidden_act", tables_.width,
                                        head_size_of(config, "num_attention_heads", tables_.width),
                                        config.size("intermediate_size"), tables_.epsilon);
    // transformers uses 32 buckets, however many the table has.
    const Tensor buckets = weights["encoder.relative_attention_bias"].table(
        config.size("relative_attention_num_buckets", 32, 32), block.width / block.head_size);
    attention_.position_bias = position_bias(buckets, weights.context());
    for (std::int64_t layer = 0; layer < config.size("num_hidden_layers"); ++layer) {
      blocks_.emplace_back(weights["encoder.layer"][layer], block_names, block);
    }
  }

  LearnedEmbeddings::Settings tables_;
  LearnedEmbeddings embeddings_;
  SequenceAttentionOptions attention_;
  std::vector<PostNormBlock> blocks_;
};

}  // namespace
}  // namespace raglan::models

const raglan::models::Architecture& raglan::architectures::mpnet() {
  static constexpr auto types = std::to_array<std::string_view>({"mpnet"});
  static constexpr models::Architecture architecture{types, models::load_backbone<models::Mpnet>};
  return architecture;
}
