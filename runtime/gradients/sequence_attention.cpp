// Each block of queries computes its scores again, and takes five small matrix products. One thread takes all
// the blocks of a sequence and a key head, in order, so the sums into the keys' gradients have a fixed order.
//
// On a GPU that path computes only the gradient of the bias, and `backward_in_tiles` computes the others.
#include "generators/kernels/attention/constants.h"
#include "host/attention_gradients.h"
#include "kernels/attention_bias_grad.h"
#include "kernels/attention_numerators.h"
#include "kernels/attention_score_grads.h"
#include "kernels/biased_attention_numerators.h"
#include "kernels/tile_product.h"
#include "runtime/device/alignment.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/copy/padded.h"
#include "runtime/ops/common/attention.h"

namespace raglan::gradients {
namespace {

using QueryBlock = Attention::QueryBlock;

/// A matrix for each of some heads, as `tile_product` takes it.
struct Matrices {
  const float* data;
  Buffer::Dimension inner, outer, heads;

  [[nodiscard]] Matrices transposed() const { return {data, outer, inner, heads}; }
  [[nodiscard]] Matrices with_inner(std::int64_t extent) const {
    return {data, {extent, inner.stride}, outer, heads};
  }
  [[nodiscard]] Buffer buffer() const { return Buffer::planes_of(data, inner, outer, heads); }
};

/// Heads `first`, `first + step` and so on.
struct HeadRange {
  std::int64_t first, count, step;
};

const float* floats_of(const Tensor& tensor) { return static_cast<const float*>(tensor.data()); }

/// Views some rows of a tensor of shape [rows, heads, features], with the features as the inner dimension.
Matrices rows_of(const Tensor& tensor, std::int64_t first, std::int64_t count, HeadRange heads) {
  const auto& strides = tensor.strides();
  return {floats_of(tensor) + first * strides[0] + heads.first * strides[1],
          {tensor.shape()[2], strides[2]},
          {count, strides[0]},
          {heads.count, heads.step * strides[1]}};
}

Tensor with_padded_features(const Context& context, const Tensor& x) {
  const std::int64_t size = round_up(std::max<std::int64_t>(x.shape()[2], 1), backward_granule);
  const bool is_usable =
      size == x.shape()[2] && (!is_gpu(context) || gpu::is_vector_aligned({x.data()}, {}, sizeof(float)));
  Tensor padded = is_usable ? contiguous(context, x) : padded_copy(context, x, size);
  if (padded.elements() > max_extent / 2) {
    refuse(StatusCode::too_large, "an input has shape {}, but the limit is {} elements", x.shape(),
           max_extent / 2);
  }
  return padded;
}

/// A thread's memory for one block. The first two have an element for each pair of a query and a key.
struct BlockMemory {
  float *weights, *grads, *transposed;
};

class AttentionBackward {
 public:
  AttentionBackward(const Context& context, const ops::SequenceAttentionArgs& args,
                    const SequenceAttentionPass& pass)
      : context_(context),
        q_(with_padded_features(context, args.q)),
        k_(with_padded_features(context, args.k)),
        v_(with_padded_features(context, args.v)),
        g_(with_padded_features(context, pass.out_grad)),
        job_(ops::attention_of(args, q_, k_, v_, g_)),
        numerators_(kernels::biased_attention_numerators()) {
    if (!args.position_bias) numerators_.replace_cpu_code(kernels::attention_numerators());
    if (!is_gpu(context)) {
      q_grad = allocated(context, q_.spec());
      k_grad = filled(context, k_.spec());
      v_grad = filled(context, v_.spec());
    }
    if (pass.position_bias_grad && args.position_bias) {
      bias_grad = filled(context, args.position_bias->spec());
    }
  }

  void run() const {
    const std::int32_t size = is_gpu(context_) ? gpu_backward_queries : backward_queries;
    const std::int64_t key_heads = job_.k.heads;
    const std::int64_t heads_per_key = job_.q.heads / key_heads;
    const std::int64_t heads_at_once = is_gpu(context_) ? key_heads : 1;
    // Every sequence adds to the gradient of the bias, so if that is wanted, one task takes them all.
    const std::int64_t sequences = job_.query_sequences.entries();
    const std::int64_t sequences_at_once = bias_grad ? sequences : 1;
    const std::int64_t head_tasks = key_heads / heads_at_once;
    const std::int64_t tasks = sequences / sequences_at_once * head_tasks;

    const std::int64_t most_keys = std::min(job_.key_sequences.longest, 2 * job_.window + size);
    const std::int64_t scores_each = heads_at_once * size * most_keys;
    if (scores_each > max_extent) {
      refuse(StatusCode::too_large, "a block of queries has {} scores, but the limit is {}", scores_each,
             max_extent);
    }
    const std::int64_t grain =
        grain_of(product_.task_bytes(), (q_.elements() + k_.elements()) * 4 * 4 / tasks);
    const Threads threads = threads_of(context_);
    const std::int64_t each = 2 * scores_each + heads_at_once * size * std::max(q_.shape()[2], g_.shape()[2]);
    // The lanes past a block's last query are computed too, so the memory starts as zeros.
    const Tensor scratch = filled(context_, {DType::float32, Shape({threads.workers(tasks, grain), each})});
    threads.split(tasks, grain, [&](std::int64_t begin, std::int64_t end, int worker) {
      auto* const own = reinterpret_cast<float*>(Rows::of(scratch).row(worker));
      const BlockMemory memory{own, own + scores_each, own + 2 * scores_each};
      for (std::int64_t task = begin; task < end; ++task) {
        const HeadRange keys{task % head_tasks, heads_at_once, 1};
        const std::int64_t first = task / head_tasks * sequences_at_once;
        for (std::int64_t s = first; s < first + sequences_at_once; ++s) {
          job_.for_each_block_of(Attention::Side::queries, s, size, [&](const QueryBlock& block) {
            for (std::int64_t member = 0; member < heads_per_key; ++member) {
              run_block(block, {keys.first * heads_per_key + member, keys.count, heads_per_key}, keys,
                        memory);
            }
          });
        }
      }
    });
  }

  // The last dimension of these three is padded to a multiple of `backward_granule`.
  Tensor q_grad, k_grad, v_grad;
  std::optional<Tensor> bias_grad;

 private:
  void multiply(const Matrices& left, const Matrices& right, float factor, const Matrices& out,
                bool adds = false) const {
    run_kernel(context_, product_,
               {.left = left.buffer(),
                .right = right.buffer(),
                .start = out.buffer(),
                .adds = adds,
                .factor = factor,
                .out = out.buffer()});
  }

  /// The rows of the copy have `lanes` elements, of which the last ones keep what `memory` held.
  [[nodiscard]] Matrices transposed_copy(const Matrices& from, std::int64_t lanes, float* memory) const {
    const auto [features, queries, heads] = std::tuple(from.inner, from.outer, from.heads);
    const auto bytes = [](const float* data) {
      return reinterpret_cast<std::byte*>(const_cast<float*>(data));
    };
    if (is_gpu(context_)) {
      const TensorSpec spec{DType::float32, Shape({heads.extent, features.extent, queries.extent})};
      copy_elements(context_,
                    TensorInternals::borrow(bytes(from.data), spec, {heads.stride, 1, queries.stride},
                                            context_.device()),
                    TensorInternals::borrow(bytes(memory), spec, {features.extent * lanes, lanes, 1},
                                            context_.device()));
    } else {
      copy_({bytes(from.data), 4, {queries.extent, queries.stride}, {features.extent, 1}},
            {bytes(memory), 4, {queries.extent, 1}, {features.extent, lanes}});
    }
    return {memory, {lanes, 1}, {features.extent, lanes}, {heads.extent, features.extent * lanes}};
  }

  void run_block(const QueryBlock& block, HeadRange query_heads, HeadRange key_heads,
                 const BlockMemory& memory) const {
    const std::int64_t lanes = round_up(block.queries, backward_granule);
    const auto of_queries = [&](const Tensor& all) {
      return rows_of(all, block.first_query, block.queries, query_heads);
    };
    const auto across_lanes = [&](const Tensor& all) {
      return transposed_copy(of_queries(all), lanes, memory.transposed);
    };
    const auto of_keys = [&](const Tensor& all) {
      return rows_of(all, block.keys > 0 ? block.first_key : 0, block.keys, key_heads);
    };
    const auto of_pairs = [&](const float* array) {
      return Matrices{array, {lanes, 1}, {block.keys, lanes}, {key_heads.count, lanes * block.keys}};
    };
    const Matrices weights = of_pairs(memory.weights);
    const Matrices grads = of_pairs(memory.grads);

    if (block.keys > 0) {
      multiply(of_keys(k_), across_lanes(q_), job_.scale, weights);
      run_kernel(context_, numerators_,
                 {.products = weights.buffer(),
                  .bias = bias_of(query_heads),
                  .earliest = block.earliest,
                  .latest = block.latest,
                  .position = block.position,
                  .out = weights.buffer()});
      multiply(of_keys(v_), across_lanes(g_), 1, grads);
      run_kernel(context_, score_grads_,
                 {.weight_grads = grads.buffer(),
                  .numerators = weights.buffer(),
                  .score_grads = grads.buffer(),
                  .weights = weights.buffer()});
      if (bias_grad) add_to_bias(*bias_grad, block, grads.with_inner(block.queries), query_heads);
    }
    if (is_gpu(context_)) return;
    if (block.keys > 0) {
      multiply(weights.with_inner(block.queries), of_queries(g_), 1, of_keys(v_grad), true);
      multiply(grads.with_inner(block.queries), of_queries(q_), job_.scale, of_keys(k_grad), true);
    }
    multiply(grads.with_inner(block.queries).transposed(), of_keys(k_), job_.scale, of_queries(q_grad));
  }

  /// Without a bias the kernel still needs an address for it.
  [[nodiscard]] Buffer bias_of(HeadRange heads) const {
    const Rows& bias = job_.position_bias;
    if (bias.empty()) return Buffer::rows_of(floats_of(q_), {1, 1}, {heads.count, 0});
    return Buffer::rows_of(reinterpret_cast<const float*>(bias.row(heads.first)), {bias.width, 1},
                           {heads.count, heads.count > 1 ? heads.step * bias.width : 0});
  }

  void add_to_bias(const Tensor& sums, const QueryBlock& block, const Matrices& grads,
                   HeadRange heads) const {
    const std::int64_t width = sums.shape()[1];
    const std::int64_t reach = width / 2;
    const std::int64_t nearest =
        std::clamp<std::int64_t>(1 - std::int64_t{block.queries} - block.position, -reach, reach);
    const std::int64_t furthest =
        std::clamp<std::int64_t>(std::int64_t{block.keys} - 1 - block.position, -reach, reach);
    Buffer columns = Buffer::rows_of(floats_of(sums) + heads.first * width + reach + nearest,
                                     {furthest + 1 - nearest, 1, nearest},
                                     {heads.count, heads.count > 1 ? heads.step * width : 0});
    run_kernel(context_, bias_grad_,
               {.score_grads = grads.buffer(),
                .start = columns,
                .position = block.position,
                .reach = static_cast<int>(reach),
                .out = columns});
  }

  const Context& context_;
  Tensor q_, k_, v_, g_;
  Attention job_;
  TileCopy copy_{sizeof(float)};
  DeviceKernel<kernels::BiasedAttentionNumeratorsArgs> numerators_;
  DeviceKernel<kernels::TileProductArgs> product_ = kernels::tile_product();
  DeviceKernel<kernels::AttentionScoreGradsArgs> score_grads_ = kernels::attention_score_grads();
  DeviceKernel<kernels::AttentionBiasGradArgs> bias_grad_ = kernels::attention_bias_grad();
};

/// Takes four launches for the whole batch, but has no gradient for the bias.
void backward_in_tiles(const Context& context, const ops::SequenceAttentionArgs& args,
                       SequenceAttentionPass& pass) {
  const Tensor q = with_padded_features(context, args.q);
  const Tensor k = with_padded_features(context, args.k);
  const Tensor v = with_padded_features(context, args.v);
  const Tensor g = with_padded_features(context, pass.out_grad);
  const std::int64_t heads = q.shape()[1];
  const auto for_each_head = [&](const Tensor& x) {
    return allocated(context, {x.dtype(), Shape({x.shape()[0], heads, x.shape()[2]})});
  };
  const std::array found{for_each_head(q), for_each_head(k), for_each_head(v)};
  gpu::attend_backward(
      context, ops::attention_of(args, q, k, v, g),
      {Attention::Heads::of(found[0]), Attention::Heads::of(found[1]), Attention::Heads::of(found[2])});

  // The query heads that share a key head add to its gradient.
  const auto gradient_of = [&](const Tensor& input, Tensor each_head) {
    const Shape& shape = input.shape();
    if (shape[1] < heads) {
      const Tensor groups =
          with_shape(context, each_head, {shape[0], shape[1], heads / shape[1], each_head.shape()[2]});
      each_head = *reduce_sum(groups, 2, {}, context);
    }
    return part(each_head, 2, 0, shape[2]);
  };
  pass.q_grad = gradient_of(args.q, found[0]);
  pass.k_grad = gradient_of(args.k, found[1]);
  pass.v_grad = gradient_of(args.v, found[2]);
}

}  // namespace

void backward(const Context& context, const ops::SequenceAttentionArgs& args, SequenceAttentionPass& pass) {
  if (pass.out_grad.elements() == 0 || args.v.elements() == 0) return;
  if (is_gpu(context)) {
    backward_in_tiles(context, args, pass);
    if (!pass.position_bias_grad || !args.position_bias) return;
  }
  const AttentionBackward all(context, args, pass);
  all.run();
  if (all.bias_grad) pass.position_bias_grad = *all.bias_grad;
  if (is_gpu(context)) return;
  pass.q_grad = part(all.q_grad, 2, 0, args.q.shape()[2]);
  pass.k_grad = part(all.k_grad, 2, 0, args.k.shape()[2]);
  pass.v_grad = part(all.v_grad, 2, 0, args.v.shape()[2]);
}

}  // namespace raglan::gradients
