#include "host/layers_gradients.h"
#include "runtime/gradients/common/sequences.h"
#include "runtime/ops/common/table_ids.h"

namespace raglan::gradients {
namespace {

/// The places at which a table was read, without those of its padding row. Place `i` read row `ids[i]`, and
/// its gradient is row `sources[i]` of some tensor, times `weights[i]`. The columns have one LoD.
struct Lookups {
  Tensor ids, sources;
  std::optional<Tensor> weights{};

  [[nodiscard]] Lookups without(const Context& context, std::int32_t padding) const {
    if (padding < 0) return *this;
    const Tensor is_kept = *not_equal(ids, filled(context, {ids.dtype()}, padding), {}, context);
    const auto kept = [&](const Tensor& column) {
      return *sequence_filter(with_lod(column, ids.lod()), is_kept, context);
    };
    return {kept(ids), kept(sources), weights ? std::optional(kept(*weights)) : std::nullopt};
  }

  /// Grouping by id turns the sum for each row of the table into a bag of rows of `g`. So the order of the
  /// sum is fixed, and threads share no row.
  void add_up(const Context& context, const Tensor& g, const Tensor& table, auto& pass) const {
    const std::optional<std::int64_t> groups =
        pass.table_rows ? std::nullopt : std::optional(table.shape()[0]);
    const auto [places, keys] = *group_by(ids, {.groups = groups}, context);
    const auto grouped = [&, &order = places](const Tensor& column) {
      return *gather(column, order, {}, context);
    };
    pass.table_grad = *embedding_bag(
        grouped(sources), g, {.weights = weights ? std::optional(grouped(*weights)) : std::nullopt}, context);
    pass.table_rows = keys;
  }
};

Tensor as_column(const Context& context, const Tensor& x, const Lod& lod) {
  return with_shape(context, x, {x.elements()}, lod);
}

}  // namespace

void backward(const Context& context, const ops::LookupTableArgs& args, LookupTablePass& pass) {
  const std::int64_t count = args.ids.elements();
  const Tensor ids = as_column(context, args.ids, uniform_lod(1, count));
  std::ignore = ops::check_ids(context, "lookup_table_backward", ids, args.table);
  Lookups{ids, arange(context, count)}
      .without(context, ops::padding_row(args.padding_idx, args.table))
      .add_up(context, with_shape(context, pass.out_grad, {count, args.table.shape()[1]}), args.table, pass);
}

void backward(const Context& context, const ops::EmbeddingBagArgs& args, EmbeddingBagPass& pass) {
  const Lod& bags = args.ids.lod();
  const Tensor g = with_lod(pass.out_grad);
  const Tensor ids = as_column(context, args.ids, bags);
  std::ignore = ops::check_ids(context, "embedding_bag_backward", ids, args.table);
  const Tensor bag_of_id = sequence_of_each_row(context, last_level(bags));
  const auto rows_of = [&](const Tensor& some_ids) {
    const Tensor rows = *lookup_table(some_ids, args.table, {.padding_idx = args.padding_idx}, context);
    return rows.dtype() == g.dtype() ? rows : *cast(rows, g.dtype(), context);
  };

  if (pass.weights_grad) {
    const Tensor products =
        *elementwise_mul(with_lod(rows_of(ids)), rows_at(context, g, bag_of_id), {}, context);
    pass.weights_grad = *reduce_sum(products, 1, {}, context);
  }
  if (!pass.table_grad) return;

  const Lookups all{ids, bag_of_id,
                    args.weights ? std::optional(as_column(context, *args.weights, bags)) : std::nullopt};
  const Lookups used = all.without(context, ops::padding_row(args.padding_idx, args.table));
  if (args.pool_type == BagPoolType::max) {
    const Tensor rows = rows_of(used.ids);
    Lookups{used.ids, arange(context, used.ids.elements())}.add_up(
        context, Sequences(context, rows).unpooled(g, PoolType::max, rows), args.table, pass);
  } else if (args.pool_type == BagPoolType::average) {
    const Sequences counted_bags(context, used.ids.lod(), g.shape()[1]);
    used.add_up(context, counted_bags.divided(g, std::identity()), args.table, pass);
  } else {
    used.add_up(context, g, args.table, pass);
  }
}

}  // namespace raglan::gradients
