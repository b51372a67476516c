// The kernels of attention's backward pass, which works on one block of queries at a time. A block's scores
// are stored with the queries across the vector lanes, so that a softmax never moves data between lanes. A
// GPU uses these kernels only for the gradient of the bias.
#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/attention/constants.h"
#include "generators/kernels/attention/math.h"
#include "generators/support/kernel.h"
#include "generators/support/maths.h"
#include "generators/support/storage.h"
#include "schedules/attention/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;
using Halide::Var;
using namespace attention;

void pad_to_granule(Halide::OutputImageParam buffer) {
  buffer.dim(0).set_bounds(0, buffer.width() / backward_granule * backward_granule);
}

/// A small matrix product for each head. It adds to `start`, which is the same memory as `out`, if `adds`.
class TileProduct : public KernelGenerator<TileProduct> {
 public:
  Input<Buffer<float, 3>> left{"left"};    // (k, row, head), with any strides.
  Input<Buffer<float, 3>> right{"right"};  // (column, k, head)
  Input<Buffer<float, 3>> start{"start"};
  Input<bool> adds{"adds"};
  Input<float> factor{"factor"};
  Output<Buffer<float, 3>> out{"out"};  // (column, row, head)

  void generate() {
    const Var column("column");
    const Var row("row");
    const Var head("head");
    const RDom k(0, right.height(), "k");
    Func sums("sums");
    sums(column, row, head) = 0.0F;
    sums(column, row, head) = multiply_add(left(k, min(row, out.height() - 1), head), right(column, k, head),
                                           sums(column, row, head));
    out(column, row, head) = select(adds, start(column, row, head), 0.0F) + sums(column, row, head) * factor;

    start_at_zero(left, right, start, out);
    allow_any_stride(left);
    pad_to_granule(Func(out).output_buffer());
    apply_schedule(schedules::TileProductStages{sums, out, column, row, head, backward_granule});
  }
};

/// Turns the products of queries and keys into the softmax's numerators. A key that is not seen gets 0.
class Numerators : public KernelGenerator<Numerators> {
 public:
  explicit Numerators(bool is_biased) : is_biased_(is_biased) {}

  Input<Buffer<float, 3>> products{"products"};  // (query, key, head)
  Input<Buffer<float, 2>> bias{"bias"};          // (distance, head)
  // These three are those of the block's first query.
  Input<int> earliest{"earliest"};
  Input<int> latest{"latest"};
  Input<int> position{"position"};
  Output<Buffer<float, 3>> out{"out"};

  void generate() {
    const Var query("query");
    const Var key("key");
    const Var head("head");
    const auto is_seen = [&](const Expr& at) {
      return visible_keys(query, earliest, latest, out.height()).has(at);
    };
    const auto score = [&](const Expr& at) {
      if (!is_biased_) return Expr(products(query, at, head));
      const Expr reach = bias.width() / 2;
      const Expr distance = clamp(at - position - query, -reach, reach);
      return products(query, at, head) + bias(inside(bias, 0, distance + reach), head);
    };
    const RDom each(0, out.height(), "each");
    Func peak("peak");
    peak(query, head) = initial_max(Float(32));
    peak(query, head) =
        select(is_seen(each) && score(each) > peak(query, head), score(each), peak(query, head));
    out(query, key, head) = select(is_seen(key), maths::decay(score(key) - peak(query, head)), 0.0F);

    start_at_zero(products, bias, out);
    pad_to_granule(Func(out).output_buffer());
    apply_schedule(schedules::OverKeysStages{peak, out, query, key, head, backward_granule});
  }

 private:
  bool is_biased_;
};

/// Finishes the softmax, and passes the gradient of its weights back to its scores. Each output may be the
/// same memory as the input in its place.
class ScoreGradients : public KernelGenerator<ScoreGradients> {
 public:
  Input<Buffer<float, 3>> weight_grads{"weight_grads"};  // (query, key, head)
  Input<Buffer<float, 3>> numerators{"numerators"};
  Output<Buffer<void, 3>> out{"out"};

  void configure() { out.set_type({Float(32), Float(32)}); }

  void generate() {
    const Var query("query");
    const Var key("key");
    const Var head("head");
    const RDom each(0, numerators.height(), "each");
    const Expr term = numerators(query, each, head);
    Func totals("totals");
    totals(query, head) = {0.0F, 0.0F};
    totals(query, head) = {totals(query, head)[0] + term,
                           totals(query, head)[1] + term * weight_grads(query, each, head)};
    const Expr inverse = 1.0F / divisor_for(totals(query, head)[0]);
    const Expr weight = numerators(query, key, head) * inverse;
    out(query, key, head) = {weight * (weight_grads(query, key, head) - totals(query, head)[1] * inverse),
                             weight};

    start_at_zero(weight_grads, numerators, Func(out).output_buffers()[0]);
    pad_to_granule(Func(out).output_buffers()[0]);
    apply_schedule(schedules::OverKeysStages{totals, out, query, key, head, backward_granule});
  }
};

/// Adds the gradient of each score to the column of the position bias that it read. `start` is the same
/// memory as `out`.
class BiasGradient : public KernelGenerator<BiasGradient> {
 public:
  Input<Buffer<float, 3>> score_grads{"score_grads"};  // (query, key, head)
  Input<Buffer<float, 2>> start{"start"};
  Input<int> position{"position"};
  Input<int> reach{"reach"};
  Output<Buffer<float, 2>> out{"out"};  // (distance, head): any part of -reach..reach.

  void generate() {
    const Var distance("distance");
    const Var head("head");
    const Expr keys = score_grads.height();
    RDom pairs(0, keys, 0, score_grads.width(), "pairs");
    // The two outermost columns also serve the keys that are further away.
    const Expr at = position + pairs.y + distance;
    const Expr begin = select(distance == -reach, 0, clamp(at, 0, keys));
    const Expr end = select(distance == reach, keys, clamp(at + 1, 0, keys));
    stop_at(pairs, pairs.x, end - begin);
    Func sums("sums");
    sums(distance, head) += score_grads(pairs.y, inside(score_grads, 1, begin + pairs.x), head);
    out(distance, head) = start(distance, head) + sums(distance, head);

    start_at_zero(score_grads);
    apply_schedule(schedules::BiasGradientStages{sums, out, distance, head});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel product{"tile_product"};
  Kernel biased{"biased_attention_numerators"};
  Kernel numerators{.name = "attention_numerators", .arguments_of = biased.name};
  Kernel scores{.name = "attention_score_grads", .outputs = {"score_grads", "weights"}};
  Kernel bias{"attention_bias_grad"};
  product.add<TileProduct>();
  numerators.add_as<Numerators>({}, false);
  biased.add_as<Numerators>({}, true);
  scores.add<ScoreGradients>();
  bias.add<BiasGradient>();
  return {product, biased, numerators, scores, bias};
}

}  // namespace raglan::gen
