// Attention's backward pass on a GPU. No kernel stores the scores, and each computes them again. The first
// finds a few statistics of each query's softmax. With those, every gradient is a weighted sum of rows.
#include "generators/kernels/attention/gpu_tiles.h"

namespace raglan::gen {
namespace {

using Halide::Tuple;
using namespace attention;

/// The columns of the output are a query's highest score, 1 over the sum of its exponentials, and D, the sum
/// of P dP over its keys. P is the softmax's weights, and dP = dO V' is their gradient. A fourth column pads
/// the row to 16 bytes.
enum Statistic : std::uint8_t { highest_score, inverse_sum, mean_weight_grad };

class Statistics : public AttentionTileKernel<Statistics> {
 public:
  Statistics() : AttentionTileKernel(HeadSize::narrow) {}

  Heads g{"g"};  // The gradient of attention's output.
  Heads v{"v"};
  Output<Buffer<std::uint32_t, 3>> out{"out"};

  void generate() {
    const Func terms("terms");
    terms(tiles.key, tiles.query, tile, tiles.block, tiles.head) = {
        score(distance()), 1.0F, select(visible_in_tile(tiles.query).has(tiles.key), dots(g, v), 0.0F)};
    Halide::FuncRef total = start_totals({initial_max(Float(32)), 0.0F, 0.0F});
    std::vector<Tuple> own{total};
    for (int i = 0; i < parts; ++i) own.emplace_back(own_key(terms, i));
    total = merged(own);

    store([&](std::vector<Expr> lane) {
      std::vector<Tuple> of_lanes;
      for (int i = 0; i < tiles.lanes; ++i) {
        lane[0] = i;
        of_lanes.emplace_back(tiles.total(lane));
      }
      const Tuple all = merged(of_lanes);
      const Expr inverse = 1.0F / divisor_for(all[1]);
      return Tuple(all[0], inverse, all[2] * inverse, 0.0F);
    });
    start_at_zero(g, v);
    apply_schedule(schedules::AttentionStatisticsStages{tiles, terms});
  }

 private:
  /// Each term is a maximum, and two sums that are relative to it.
  static Tuple merged(const std::vector<Tuple>& terms) {
    Tuple all(terms[0][0], 0.0F, 0.0F);
    for (const Tuple& term : terms) all[0] = max_ignoring_nan(all[0], term[0]);
    for (const Tuple& term : terms) {
      for (const int i : {1, 2}) all[i] += term[i] * maths::decay(term[0] - all[0]);
    }
    return all;
  }
};

/// Computes one of three gradients, where dS = P (dP - D) `scale`:
///
///     Gradient     of_queries   of_keys   summed
///     dQ = dS K    dO           V         K
///     dK = dS' Q   V            dO        Q
///     dV = P' dO   empty        empty     dO
///
/// dP is the product of `of_queries` and `of_keys`. If they have no columns, P takes the place of dS.
///
/// dK and dV set `is_transposed`, which means that the keys and the queries have changed places in every
/// argument.
class WeightedRows : public AttentionTileKernel<WeightedRows> {
 public:
  using AttentionTileKernel::AttentionTileKernel;

  Input<bool> is_transposed{"is_transposed"};
  Heads statistics{"statistics"};
  Heads of_queries{"of_queries"};
  Heads of_keys{"of_keys"};
  Heads summed{"summed"};
  Output<Buffer<std::uint32_t, 3>> out{"out"};

  void generate() {
    const auto statistic = [&](int column) {
      const Expr row = select(is_transposed, key_row(), query_row());
      return reinterpret<float>(statistics(column, tiles.head, inside(statistics, 2, row)));
    };
    const Expr weight =
        maths::decay(score(select(is_transposed, -distance(), distance())) - statistic(highest_score)) *
        statistic(inverse_sum);
    const Expr score_grad = weight * (dots(of_queries, of_keys) - statistic(mean_weight_grad)) * scale;
    schedules::WeightedSum sum;
    sum.weights(tiles.key, tiles.query, tile, tiles.block, tiles.head) =
        select(visible_in_tile(tiles.query).has(tiles.key),
               select(of_queries.width() > 0, score_grad, weight), 0.0F);
    define_weighted_sum(sum, summed);

    std::vector<Expr> totals(parts, 0.0F);
    Halide::FuncRef total = start_totals(Tuple(totals));
    for (int i = 0; i < parts; ++i) totals[i] = total[i] + own_column(sum, i);
    total = Tuple(totals);

    store([&](const std::vector<Expr>& lane) { return Tuple(tiles.total(lane)); });
    start_at_zero(statistics, of_queries, of_keys, summed);
    apply_schedule(schedules::AttentionGradientStages{tiles, sum, is_transposed});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel statistics{"attention_statistics_gpu"};
  Kernel gradient{"attention_gradient_gpu"};
  statistics.add<Statistics>();
  for (const HeadSize size : {HeadSize::narrow, HeadSize::wide}) gradient.add<WeightedRows>(size);
  return {statistics, gradient};
}

}  // namespace raglan::gen
