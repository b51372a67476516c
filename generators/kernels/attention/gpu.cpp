// Attention on a GPU. A block of threads takes a few queries of one head, and merges the results of their key
// tiles as it goes, as in FlashAttention.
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
  /// (field, block). A block's fields are its first query, its number of queries, its first key, its number
  /// of visible keys, and its diagonal.
  Input<Buffer<int, 2>> blocks{"blocks"};
  Input<Buffer<std::uint32_t, 3>> q{"q"};  // (feature, head, row), as are `k` and `v`.
  Input<Buffer<std::uint32_t, 3>> k{"k"};
  Input<Buffer<std::uint32_t, 3>> v{"v"};
  Input<int> heads_per_key{"heads_per_key"};
  Input<int> max_tiles{"max_tiles"};
  Input<float> scale{"scale"};
  Output<Buffer<std::uint32_t, 3>> out{"out"};

  void generate() {
    schedules::AttentionGpuStages s{.keys = gpu_attention_keys, .queries = gpu_attention_queries};
    const auto [key, column, query, block, head] = std::tuple(s.key, s.column, s.query, s.block, s.head);
    const Var tile("tile");
    const Expr rows = blocks(1, block);
    const Expr keys = blocks(3, block);
    const auto is_visible = [&](const Expr& at) {
      return tile * s.keys + at < visible_keys(query, blocks(4, block), keys);
    };
    const auto read = [&](const auto& tensor, const Expr& element, const Expr& at) {
      const Expr row = blocks(2, block) + min(tile * s.keys + at, keys - 1);
      return reinterpret<float>(
          tensor(element, inside(tensor, 1, head / heads_per_key), inside(tensor, 2, row)));
    };

    const RDom feature(0, q.width(), "feature");
    const Expr query_row = inside(q, 2, blocks(0, block) + min(query, rows - 1));
    Halide::FuncRef dot = s.dots(key, query, tile, block, head);
    dot = 0.0F;
    dot = multiply_add(reinterpret<float>(q(feature, head, query_row)), read(k, feature, key), dot);
    s.scores(key, query, tile, block, head) = select(is_visible(key), dot * scale, Float(32).min());

    const RDom each_key(0, s.keys, "each_key");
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

    start_at_zero(blocks, q, k, v, out);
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
