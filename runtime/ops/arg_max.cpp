#include "host/arg_max.h"

#include "kernels/arg_max.h"
#include "runtime/launch/twin.h"
#include "runtime/ops/along_axis.h"

namespace raglan::ops {

TensorSpec plan(const ArgMaxArgs& args) {
  return AlongAxis(args.x, args.axis).reduced_spec(args.keep_dim, DType::int64);
}

namespace {

void find_maxima(const Context& context, Rows x, const LodLevel& sequences, Rows positions) {
  const Shape shape({positions.count, positions.width});
  const Tensor maxima = TensorInternals::allocate_scratch(context, {x.dtype, shape});
  const Tensor rows = TensorInternals::allocate_scratch(context, {DType::int32, shape});
  SegmentReduce{Reduction::max_with_index, x, sequences, Rows::of(maxima),
                static_cast<std::int32_t*>(rows.mutable_data())}
      .run(context);
  const KernelOffsets offsets(context, sequences);
  const Tensor firsts = Rows::of(offsets.span().first(positions.count)).tensor();
  map_elements(context, kernels::arg_max(DType::int32), {rows, 0}, {firsts, 0}, positions.tensor());
}

}  // namespace

void run(const Context& context, const ArgMaxArgs& args, const Tensor& out) {
  AlongAxis(args.x, args.axis).for_each_part(context, out, find_maxima);
}

}  // namespace raglan::ops
