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
  out[out.rank() - 1] = args.w.shape()[1];
  return {args.x.dtype(), checked_shape("the result's shape", out, args.x.dtype()), args.x.lod()};
}

void run(const Context& context, const FcArgs& args, const Tensor& out) {
  const WideInput w(context, args.w);
  const WideInput bias(context, args.bias);
  run_affine(context, args.x, args.w.shape()[0], Matrix::of(w.tensor()), bias.data(), args.act, out);
}

}  // namespace raglan::ops
