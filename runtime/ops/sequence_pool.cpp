#include "host/sequence_pool.h"

#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/kernels/segment_reduce/segment_reduce.h"
#include "runtime/ops/common/pool_type.h"

namespace raglan::ops {

SequencePoolPlan plan(const SequencePoolArgs& args) {
  const TensorSpec out = one_row_per_sequence(args.x);
  return {.out = out, .max_index = {DType::int32, out.shape}};
}

void run(const Context& context, const SequencePoolArgs& args, const Tensor& out, const Tensor* max_index) {
  if (args.pool_type == PoolType::first || args.pool_type == PoolType::last) {
    const End end = args.pool_type == PoolType::first ? End::first : End::last;
    gather_sequence_ends(context, args.x, end, args.pad_value.bits, out);
    return;
  }
  SegmentReduce{
      .reduction = reduction_for(args.pool_type, max_index != nullptr),
      .x = Rows::of(args.x),
      .sequences = last_level(args.x.lod()),
      .out = Rows::of(out),
      .out_index = max_index != nullptr ? static_cast<std::int32_t*>(max_index->mutable_data()) : nullptr,
      .divisor = divisor_for(args.pool_type),
      .pad = args.pad_value.bits}
      .run(context);
}

}  // namespace raglan::ops
