#include "host/fc.h"

#include "runtime/core/checks.h"
#include "runtime/kernels/elementwise/widened.h"
#include "runtime/kernels/gemm/affine.h"

namespace raglan::ops {

TensorSpec plan(const FcArgs& args) {
  const Shape& x = args.x.shape();
  const std::int64_t kept = args.num_flatten_dims;
  if (kept >= x.rank()) {
    refuse(StatusCode::invalid_argument, "num_flatten_dims is {}, expected 1 to {}, as x has rank {}", kept,
           x.rank() - 1, x.rank());
  }
  const std::int64_t k_size = Shape(IntList(x.begin() + kept, x.end())).elements();
  if (args.w.shape()[0] != k_size) {
    refuse(StatusCode::invalid_shape,
           "w has shape {}, expected {} row{s}, for x of shape {} and num_flatten_dims {}", args.w.shape(),
           k_size, x, kept);
  }
  check_bias(args.bias, args.w.shape()[1]);
  Shape out(IntList(x.begin(), x.begin() + kept + 1));
  out[out.rank() - 1] = checked_output_width("w", args.w.shape()[1], args.gated);
  return {args.x.dtype(), checked_shape("the result's shape", out, args.x.dtype()), args.x.lod()};
}

void run(const Context& context, const FcArgs& args, const Tensor& out) {
  const WideInput w(context, args.w);
  const WideInput bias(context, args.bias);
  const std::int64_t width = out.shape()[out.rank() - 1];
  Affine{.x_width = args.w.shape()[0],
         .out_width = width,
         .bias = bias.data(),
         .activation = args.act,
         .second_half = args.gated ? width : 0}
      .run(context, args.x, Matrix::of(w.tensor()), out);
}

}  // namespace raglan::ops
