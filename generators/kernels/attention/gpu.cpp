// Attention on a GPU. A block of threads takes a few queries of one head, and merges the results of their key
// tiles as it goes, as in FlashAttention.
#include "generators/compiler/passes/aliases.h"
#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/attention/constants.h"
#include "generators/kernels/attention/math.h"
#include "generators/kernels/gemm/tiled_sums.h"
#include "schedules/attention/stages.h"

namespace raglan::gen {
namespace {

using Halide::RDom;
using Halide::Var;
using namespace attention;

class AttentionGpu : public KernelGenerator<AttentionGpu> {
 public:
  /// (field, block). The fields are the members of `Attention::QueryBlock`, in order.
  Input<Buffer<int, 2>> blocks{"blocks"};
  Input<Buffer<std::uint32_t, 3>> q{"q"};  // (feature, head, row), as are `k` and `v`.
  Input<Buffer<std::uint32_t, 3>> k{"k"};
  Input<Buffer<std::uint32_t, 3>> v{"v"};
  Input<Buffer<std::uint32_t, 2>> bias{"bias"};  // (distance, head)
  Input<bool> has_bias{"has_bias"};
  Input<int> heads_per_key{"heads_per_key"};
  Input<int> max_tiles{"max_tiles"};
  Input<float> scale{"scale"};
  Output<Buffer<std::uint32_t, 3>> out{"out"};

  void generate() {
    schedules::AttentionGpuStages s{
        .keys = gpu_attention_keys, .queries = gpu_attention_queries, .features = gpu_tile_k};
    const auto [key, column, query, block, head] = std::tuple(s.key, s.column, s.query, s.block, s.head);
    const Var tile("tile");
    const Expr rows = blocks(1, block);
    const Expr keys = blocks(3, block);
    const auto is_visible = [&](const Expr& at) {
      return visible_keys(query, blocks(4, block), blocks(5, block), keys).has(tile * s.keys + at);
    };
    const auto read = [&](const auto& tensor, const Expr& element, const Expr& at) {
      const Expr row = blocks(2, block) + min(tile * s.keys + at, keys - 1);
      return reinterpret<float>(
          tensor(element, inside(tensor, 1, head / heads_per_key), inside(tensor, 2, row)));
    };

    // The features are padded with zeros to whole chunks, and each chunk has a partial sum, as in a GEMM.
    const Var feature = s.feature;
    const Expr readable = inside(q, 0, min(feature, q.width() - 1));
    const Expr query_row = inside(q, 2, blocks(0, block) + min(query, rows - 1));
    s.query_features(feature, query, block, head) =
        select(feature < q.width(), reinterpret<float>(q(readable, head, query_row)), 0.0F);
    s.key_features(feature, key, tile, block, head) =
        select(feature < q.width(), read(k, readable, key), 0.0F);
    const Var chunk("chunk");
    const RDom in_chunk(0, s.features, "in_chunk");
    const Expr summed = chunk * s.features + in_chunk;
    Halide::FuncRef chunk_dot = s.chunk_dots(key, query, chunk, tile, block, head);
    chunk_dot = 0.0F;
    chunk_dot = multiply_add(s.query_features(summed, query, block, head),
                             s.key_features(summed, key, tile, block, head), chunk_dot);
    s.chunk = RDom(0, (q.width() - 1) / s.features + 1, "chunk");
    Halide::FuncRef dot = s.dots(key, query, tile, block, head);
    dot = 0.0F;
    dot += s.chunk_dots(key, query, s.chunk, tile, block, head);
    const Expr reach = bias.width() / 2;
    const Expr distance = clamp(tile * s.keys + key - query - blocks(6, block), -reach, reach);
    const Expr added =
        branch(has_bias, reinterpret<float>(bias(inside(bias, 0, reach + distance), head)), 0.0F);
    s.scores(key, query, tile, block, head) = select(is_visible(key), dot * scale + added, Float(32).min());

    RDom each_key(0, s.keys, "each_key");
    stop_at(each_key, each_key, min(keys - tile * s.keys, s.keys));
    Halide::FuncRef row_max = s.row_max(query, tile, block, head);
    row_max = initial_max(Float(32));
    row_max = max_ignoring_nan(row_max, s.scores(each_key, query, tile, block, head));
    s.weights(key, query, tile, block, head) =
        maths::decay(s.scores(key, query, tile, block, head) - row_max);

    const Expr weight = s.weights(each_key, query, tile, block, head);
    Halide::FuncRef partial = s.partial(column, query, tile, block, head);
    partial = {0.0F, 0.0F};
    partial = {
        select(is_visible(each_key),
               multiply_add(weight, read(v, clamp_to_edge(v, 0, column), each_key), partial[0]), partial[0]),
        partial[1] + weight};

    // The running totals are the weighted values, the sum of the weights, and the row maximum that both are
    // relative to.
    s.tile = RDom(0, max_tiles, "tile");
    s.tile.where(s.tile * s.keys < keys);
    Halide::FuncRef total = s.total(column, query, block, head);
    total = {Expr(0.0), Expr(0.0), initial_max(Float(32))};
    const Expr tile_max = s.row_max(query, s.tile, block, head);
    const Expr new_max = max_ignoring_nan(total[2], tile_max);
    const auto joined = [&](int i) {
      return total[i] * maths::decay(total[2] - new_max) +
             s.partial(column, query, s.tile, block, head)[i] * maths::decay(tile_max - new_max);
    };
    total = {joined(0), joined(1), new_max};

    s.each = RDom(0, s.queries, 0, blocks.height(), "each");
    s.each.where(s.each.x < blocks(1, s.each.y));
    const Halide::Tuple last = s.total(column, s.each.x, s.each.y, head);
    out(column, head, Var()) = Halide::undef<std::uint32_t>();
    out(column, head, inside(out, 2, blocks(0, s.each.y) + s.each.x)) =
        reinterpret<std::uint32_t>(cast<float>(last[0] / divisor_for(last[1])));

    start_at_zero(blocks, q, k, v, bias, out);
    s.out = out;
    apply_schedule(s);
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel attend{"attention_gpu"};
  attend.add<AttentionGpu>();
  return {attend};
}

}  // namespace raglan::gen
