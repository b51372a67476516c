// Attention on a GPU. A block of threads takes a few queries of one head, and joins their tiles of keys as it
// goes.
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
  /// (field, block): its first query, how many it has, its first key, how many it sees, and its diagonal.
  Input<Buffer<int, 2>> blocks{"blocks"};
  Input<Buffer<std::uint32_t, 3>> q{"q"};  // (term, head, row), as are the others.
  Input<Buffer<std::uint32_t, 3>> k{"k"};
  Input<Buffer<std::uint32_t, 3>> v{"v"};
  Input<int> heads_per_key{"heads_per_key"};
  Input<int> most_tiles{"most_tiles"};
  Input<float> scale{"scale"};
  Output<Buffer<std::uint32_t, 3>> out{"out"};

  void generate() {
    schedules::AttentionGpuStages s{.keys = gpu_attention_keys, .queries = gpu_attention_queries};
    const auto [key, column, query, block, head] = std::tuple(s.key, s.column, s.query, s.block, s.head);
    const Var tile("tile");
    const Expr rows = blocks(1, block);
    const Expr keys = blocks(3, block);
    const auto is_seen = [&](const Expr& at) {
      return tile * s.keys + at < seen_by(query, blocks(4, block), keys);
    };
    const auto read = [&](const auto& tensor, const Expr& element, const Expr& at) {
      const Expr row = blocks(2, block) + min(tile * s.keys + at, keys - 1);
      return reinterpret<float>(
          tensor(element, inside(tensor, 1, head / heads_per_key), inside(tensor, 2, row)));
    };

    const RDom term(0, q.width(), "term");
    const Expr asking = inside(q, 2, blocks(0, block) + min(query, rows - 1));
    Halide::FuncRef dot = s.dots(key, query, tile, block, head);
    dot = 0.0F;
    dot = multiply_add(reinterpret<float>(q(term, head, asking)), read(k, term, key), dot);
    s.scores(key, query, tile, block, head) = select(is_seen(key), dot * scale, Float(32).min());

    const RDom each_key(0, s.keys, "each_key");
    Halide::FuncRef peak = s.peak(query, tile, block, head);
    peak = lowest_peak(Float(32));
    peak = higher(peak, s.scores(each_key, query, tile, block, head));
    s.weights(key, query, tile, block, head) = maths::decay(s.scores(key, query, tile, block, head) - peak);

    const Expr weight = s.weights(each_key, query, tile, block, head);
    Halide::FuncRef chain = s.chain(column, query, tile, block, head);
    chain = {0.0F, 0.0F};
    chain = {select(is_seen(each_key),
                    multiply_add(weight, read(v, nearest(v, 0, column), each_key), chain[0]), chain[0]),
             chain[1] + weight};

    // The weighted values, the weights, and the peak that both are counted from.
    s.tile = RDom(0, most_tiles, "tile");
    s.tile.where(s.tile * s.keys < keys);
    Halide::FuncRef total = s.total(column, query, block, head);
    total = {Expr(0.0), Expr(0.0), lowest_peak(Float(32))};
    const Expr tile_peak = s.peak(query, s.tile, block, head);
    const Expr top = higher(total[2], tile_peak);
    const auto joined = [&](int i) {
      return total[i] * maths::decay(total[2] - top) +
             s.chain(column, query, s.tile, block, head)[i] * maths::decay(tile_peak - top);
    };
    total = {joined(0), joined(1), top};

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
