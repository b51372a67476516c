#include "host/embedding_bag.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/bags/bags.h"
#include "runtime/kernels/ids/selection.h"
#include "runtime/ops/common/table_ids.h"

namespace raglan::ops {

TensorSpec plan(const EmbeddingBagArgs& args) {
  const Tensor& ids = args.ids;
  check_column("ids", ids);
  padding_row(args.padding_idx, args.table);
  if (args.weights) {
    if (args.pool_type != BagPoolType::sum) {
      refuse(StatusCode::invalid_argument, "weights is given, so pool_type must be sum");
    }
    check_column("weights", *args.weights, ids.shape()[0], "row of ids");
    check_same_sequences("weights", args.weights->lod(), "ids", ids.lod());
  }
  return {args.table.dtype(), Shape({ids.lod().sequences(), args.table.shape()[1]}),
          outer_levels(ids.lod(), ids.lod().depth() - 1)};
}

void run(const Context& context, const EmbeddingBagArgs& args, const Tensor& out) {
  const ErrorFlag error_flag = check_ids(context, "embedding_bag", args.ids, args.table);
  const auto reduce = [&](const Tensor& ids, const std::optional<Tensor>& weights, std::int32_t padding) {
    const SegmentReduce pool{
        .reduction = args.pool_type == BagPoolType::max ? Reduction::max : Reduction::sum,
        .x = Rows::of(args.table),
        .sequences = last_level(ids.lod()),
        .out = Rows::of(out),
        .divisor = args.pool_type == BagPoolType::average ? Divisor::length : Divisor::one,
        .pad = args.pad_value.bits};
    Bags{pool, Rows::of(ids), weights ? TensorInternals::bytes(*weights) : nullptr, padding}.run(context,
                                                                                                 error_flag);
  };
  const std::int32_t padding = padding_row(args.padding_idx, args.table);
  if (padding < 0 || is_gpu(context)) {
    reduce(args.ids, args.weights, padding);
    return;
  }
  // Removing the padding ids first is cheap compared with reading the table rows, and saves a branch in the
  // kernel.
  const Selection selection(context, args.ids, {padding}, Repeats::kept);
  const auto selected = [&](const Tensor& column) {
    Tensor kept = TensorInternals::allocate_scratch(
        context, {column.dtype(), selection.spec().shape, selection.spec().lod});
    selection.gather(context, column, kept);
    return kept;
  };
  reduce(selected(args.ids), args.weights ? std::optional(selected(*args.weights)) : std::nullopt, -1);
}

}  // namespace raglan::ops
