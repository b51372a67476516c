// Static embeddings, such as Model2Vec's: a text's vector is the mean of its tokens' rows in one table.
#include <raglan/ops/embedding_bag.h>

#include <limits>

#include "models/backbone.h"

namespace raglan::models {
namespace {

class StaticEmbeddings final : public Backbone {
 public:
  explicit StaticEmbeddings(const ModelSource& source) {
    const Checkpoint& file = source.checkpoint;
    for (const char* name : {"mapping", "weights"}) {
      if (file.has(name)) {
        refuse(StatusCode::unsupported, "its table comes with the tensor {}, which is not implemented", name);
      }
    }
    table_ = as_float32(file.read(file.has("embeddings") ? "embeddings" : "embedding.weight", false),
                        file.context());
    if (table_.rank() != 2) {
      refuse(StatusCode::invalid_file, "its table has shape {}, expected a matrix", table_.shape());
    }
  }

  [[nodiscard]] Tensor states(const TokenBatch& tokens, std::optional<PoolType> pooling,
                              const Context& context) const override {
    const Tensor ids = tokens.column(tokens.ids, context);
    if (pooling != PoolType::average) return embed(ids, table_, context);
    const Lod one_row_each = *Lod::from_lengths({std::vector<std::int64_t>(tokens.lod.sequences(), 1)});
    return *embedding_bag(ids, table_, {.pool_type = BagPoolType::average}, context)->with_lod(one_row_each);
  }

  [[nodiscard]] Head load_head(const ModelSource& /*source*/) const override {
    refuse(StatusCode::unsupported, "static embeddings have no head");
  }

  [[nodiscard]] Sizes sizes() const override {
    return {table_.shape()[1], table_.shape()[0], std::numeric_limits<std::int32_t>::max(), 0};
  }

 private:
  Tensor table_;
};

}  // namespace
}  // namespace raglan::models

const raglan::models::Architecture& raglan::architectures::static_embeddings() {
  static constexpr auto types = std::to_array<std::string_view>({models::static_model_type});
  static constexpr models::Architecture architecture{types, models::load_backbone<models::StaticEmbeddings>};
  return architecture;
}
