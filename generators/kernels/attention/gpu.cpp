// Attention on a GPU. Each tile's weights are relative to its own maximum, and the totals are rescaled as the
// tiles are merged.
#include "generators/kernels/attention/gpu_tiles.h"

namespace raglan::gen {
namespace {

using Halide::Tuple;
using namespace attention;

class AttentionGpu : public AttentionTileKernel<AttentionGpu> {
 public:
  using AttentionTileKernel::AttentionTileKernel;

  Heads v{"v"};
  Output<Buffer<std::uint32_t, 3>> out{"out"};

  void generate() {
    define_weights();
    define_weighted_sum(softmax_.sum, v);
    define_totals();
    store([&](const std::vector<Expr>& lane) {
      const Expr divisor = softmax_.divisor(std::vector(lane.begin() + 1, lane.end()));
      std::vector<Expr> results(parts);
      for (int i = 0; i < parts; ++i) results[i] = cast<float>(tiles.total(lane)[i]) / divisor;
      return Tuple(results);
    });
    start_at_zero(v);
    apply_schedule(schedules::AttentionGpuStages{tiles, softmax_});
  }

 private:
  void define_weights() {
    const auto [key, query, block, head] = std::tuple(tiles.key, tiles.query, tiles.block, tiles.head);
    const Func scores = softmax_.scores;
    scores(key, query, tile, block, head) = score(distance());
    const RDom each_key(0, tiles.keys, "each_key");
    Halide::FuncRef row_max = softmax_.row_max(query, tile, block, head);
    row_max = initial_max(Float(32));
    row_max = max_ignoring_nan(row_max, scores(each_key, query, tile, block, head));
    softmax_.sum.weights(key, query, tile, block, head) =
        maths::decay(scores(key, query, tile, block, head) - row_max);
  }

  /// A lane's running totals are its weighted values, the sum of its own keys' weights, and the row maximum
  /// that those are relative to.
  void define_totals() {
    const auto [lane, query, band, block, head] =
        std::tuple(tiles.lane, tiles.query, tiles.band, tiles.block, tiles.head);
    std::vector<Expr> totals(parts + 1, Expr(0.0));
    totals.push_back(initial_max(Float(32)));
    Halide::FuncRef total = start_totals(Tuple(totals));

    const Expr old_max = total[parts + 1];
    const Expr tile_max = softmax_.row_max(query, tiles.tile, block, head);
    const Expr new_max = totals.back() = max_ignoring_nan(old_max, tile_max);
    const auto merge = [&](int i, const Expr& of_tile) {
      totals[i] = multiply_add(total[i], cast<double>(maths::decay(old_max - new_max)),
                               cast<double>(of_tile * maths::decay(tile_max - new_max)));
    };
    Expr weights = own_key(softmax_.sum.weights, 0);
    for (int i = 1; i < parts; ++i) weights += own_key(softmax_.sum.weights, i);
    for (int i = 0; i < parts; ++i) merge(i, own_column(softmax_.sum, i));
    merge(parts, weights);
    total = Tuple(totals);

    softmax_.lane_sums(lane, query, band, block, head) = cast<float>(total[parts]);
    Expr sum = softmax_.lane_sums(0, query, band, block, head);
    for (int i = 1; i < tiles.lanes; ++i) sum += softmax_.lane_sums(i, query, band, block, head);
    softmax_.divisor(query, band, block, head) = divisor_for(sum);
  }

  schedules::TileSoftmax softmax_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel attend{"attention_gpu"};
  for (const HeadSize size : {HeadSize::narrow, HeadSize::wide}) {
    for (const HeadLayout layout : {HeadLayout::aligned, HeadLayout::unaligned}) {
      attend.add<AttentionGpu>(size, layout);
    }
  }
  return {attend};
}

}  // namespace raglan::gen
