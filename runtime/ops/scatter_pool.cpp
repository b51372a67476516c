#include "host/scatter_pool.h"

#include "runtime/core/columns.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/kernels/segment_reduce/segment_reduce.h"
#include "runtime/kernels/sort/grouping.h"
#include "runtime/ops/common/pool_type.h"

namespace raglan::ops {
namespace {

std::string describe_bad_element(BadElement bad, std::int32_t groups) {
  return format("index holds {} at position {}, but groups is {}", bad.value, bad.position, groups);
}

void gather_ends(const Context& context, const ScatterPoolArgs& args, const LodLevel& groups, Rows order,
                 Rows out) {
  const Scratch<std::int32_t> places(ContextInternals::host_of(context), out.count);
  find_end_rows(groups, args.pool_type == PoolType::first ? End::first : End::last, places.span());
  const Uploaded<std::int32_t> uploaded(context, places.span());
  const Scratch<std::int32_t> memory(context, out.count);
  const Rows rows = Rows::of<std::int32_t>(memory.span());
  gather_rows(context, order, Rows::of(uploaded.span()), rows, {.filler = ~std::uint64_t{0}});
  gather_rows(context, Rows::of(args.x), rows, out, {.filler = args.pad_value.bits});
}

}  // namespace

TensorSpec plan(const ScatterPoolArgs& args) {
  const Tensor& x = args.x;
  check_column("index", args.index, x.shape()[0], "row of x");
  check_same_sequences("index", args.index.lod(), "x", x.lod());
  return {x.dtype(), checked_shape("the result's shape", with_rows(x.shape(), args.groups), x.dtype())};
}

void run(const Context& context, const ScatterPoolArgs& args, const Tensor& out) {
  const Grouping grouping(context, args.index,
                          RangeCheck::outside("scatter_pool", args.groups, describe_bad_element));
  const LodLevel& groups = last_level(grouping.lod());
  const Tensor order = TensorInternals::allocate_scratch(context, {DType::int32, Shape({args.x.shape()[0]})});
  grouping.write_rows(order);
  if (args.pool_type == PoolType::first || args.pool_type == PoolType::last) {
    gather_ends(context, args, groups, Rows::of(order), Rows::of(out));
    return;
  }
  SegmentReduce{.reduction = reduction_for(args.pool_type),
                .x = Rows::of(args.x),
                .sequences = groups,
                .out = Rows::of(out),
                .divisor = divisor_for(args.pool_type),
                .pad = args.pad_value.bits}
      .run_on_gathered(context, elements_of<std::int32_t>(order));
}

}  // namespace raglan::ops
