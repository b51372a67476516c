#include "models/blocks/attention.h"

#include <raglan/ops/reshape.h>
#include <raglan/ops/slice.h>

namespace raglan::models {
namespace {

/// The projections are fused, so that their input is read and converted once. In `int8`, v stays separate,
/// because its weights need different per-channel factors from those of q and k. That reduces the error of
/// MiniLM's vectors by a fifth.
std::vector<Linear> fused(const Weights& weights, const std::vector<Unpacked>& qkv) {
  // Naming `Precision::int8` here would link its kernels into every program that uses the encoder.
  if (weights.precision().name() == "int8") {
    return {weights.packed({qkv[0], qkv[1]}), weights.packed({qkv[2]})};
  }
  return {weights.packed(qkv)};
}

}  // namespace

SelfAttention::SelfAttention(const Weights& weights, const std::vector<Unpacked>& projections,
                             const Linear& output, std::int64_t head_size)
    : projections_(fused(weights, projections)),
      output_(output),
      head_size_(head_size),
      heads_(projections[0].weight.shape()[0] / head_size),
      key_heads_(projections[1].weight.shape()[0] / head_size) {}

std::array<Tensor, 3> SelfAttention::project(const Tensor& x, const Context& context) const {
  std::array<Tensor, 3> qkv;
  std::size_t done = 0;
  for (const Linear& layer : projections_) {
    const std::int64_t all_heads = layer.output_size() / head_size_;
    const Tensor joined = *reshape(*layer(x, context), {x.shape()[0], all_heads, head_size_}, context);
    for (std::int64_t first = 0, end = 0; first < all_heads; first = end) {
      end = first + (done == 0 ? heads_ : key_heads_);
      qkv.at(done++) = *slice(joined, 1, {.start = first, .end = end}, context);
    }
  }
  return qkv;
}

Tensor SelfAttention::attend(const Tensor& q, const Tensor& k, const Tensor& v,
                             const SequenceAttentionOptions& options, const Context& context) const {
  const Tensor attended = *sequence_attention(q, k, v, options, context);
  return *output_(*reshape(attended, {q.shape()[0], output_.input_size()}, context), context);
}

std::int64_t head_size_of(const JsonFile& config, const char* key, std::int64_t width) {
  const std::int64_t heads = config.size(key);
  if (width % heads != 0) config.refuse_value(key, "a divisor of the hidden size");
  return width / heads;
}

bool has_window(const JsonFile& config, std::int64_t layer, bool otherwise) {
  if (!config.has("layer_types")) return otherwise;
  return config.chosen<bool>(format("layer_types/{}", layer),
                             {{"full_attention", false}, {"sliding_attention", true}});
}

}  // namespace raglan::models
