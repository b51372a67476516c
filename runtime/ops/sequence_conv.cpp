#include "host/sequence_conv.h"

#include "runtime/core/checks.h"
#include "runtime/kernels/elementwise/widened.h"
#include "runtime/kernels/gemm/affine.h"
#include "runtime/ops/common/window.h"

namespace raglan::ops {
namespace {

Lod strided(const Lod& lod, std::int64_t stride) {
  if (stride == 1) return lod;
  const LodLevel& level = last_level(lod);
  return with_lengths(
      lod, [&](std::int64_t s) { return ceil_div(level.length(s), std::min(stride, max_extent)); });
}

}  // namespace

TensorSpec plan(const SequenceConvArgs& args) {
  const std::int64_t channels = args.x.shape()[1];
  const Shape& filter = args.filter.shape();
  if (std::min(args.filter_size, max_extent + 1) * channels != filter[0]) {
    refuse(StatusCode::invalid_shape,
           "filter has shape {}, expected as many rows as filter_size, {}, times the width of x, {}", filter,
           args.filter_size, channels);
  }
  check_bias(args.bias, filter[1]);
  const Lod lod = strided(args.x.lod(), args.stride);
  return {args.x.dtype(), checked_shape("the result's shape", {lod.rows(), filter[1]}, args.x.dtype()), lod};
}

void run(const Context& context, const SequenceConvArgs& args, const Tensor& out) {
  const WideInput filter(context, args.filter);
  const WideInput bias(context, args.bias);
  const Window window = window_of(args, out.lod());
  Affine{.x_width = args.x.shape()[1],
         .out_width = args.filter.shape()[1],
         .bias = bias.data(),
         .activation = args.act,
         .window = &window}
      .run(context, args.x, Matrix::of(filter.tensor()), out);
}

}  // namespace raglan::ops
