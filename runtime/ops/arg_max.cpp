#include "host/arg_max.h"

#include "kernels/arg_max.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {
namespace {

void find_maxima(const Context& context, Rows x, const LodLevel& sequences, Rows positions) {
  const Scratch<std::byte> maxima(context, positions.count * x.row_bytes());
  const Scratch<std::int32_t> indices(context, positions.count * x.width);
  SegmentReduce{Reduction::max_with_index,
                x,
                sequences,
                {maxima.data(), x.dtype, positions.count, x.width},
                indices.data()}
      .run(context);
  const Tensor rows =
      Rows{reinterpret_cast<std::byte*>(indices.data()), DType::int32, positions.count, x.width}.tensor();
  const LodTable offsets = LodTable::of_offsets(context, sequences);
  const Tensor firsts = Rows::of(offsets.span().first(positions.count)).tensor();
  map_elements(context, kernels::arg_max(DType::int32),
               {.inputs = {rows, firsts}, .outputs = {positions.tensor()}});
}

}  // namespace

TensorSpec plan(const ArgMaxArgs& args) {
  return AlongAxis(args.x, args.axis).reduced_spec(args.keep_dim, DType::int64);
}

void run(const Context& context, const ArgMaxArgs& args, const Tensor& out) {
  const AlongAxis along(args.x, args.axis);
  if (along.has_short_lines(context)) {
    along.reduce_short_lines(context, Reduction::max_with_index, Divisor::one, out);
  } else {
    along.for_each_part(context, out, find_maxima);
  }
}

}  // namespace raglan::ops
