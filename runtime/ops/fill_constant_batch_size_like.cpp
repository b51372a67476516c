#include "host/fill_constant_batch_size_like.h"

#include "runtime/kernels/copy/copy.h"

namespace raglan::ops {

TensorSpec plan(const FillConstantBatchSizeLikeArgs& args) {
  const Tensor& x = args.x;
  if (args.input_dim_idx >= x.rank()) {
    refuse(StatusCode::invalid_argument, "input_dim_idx is {}, but x has rank {}", args.input_dim_idx,
           x.rank());
  }
  if (args.output_dim_idx >= std::ssize(args.shape)) {
    refuse(StatusCode::invalid_argument, "output_dim_idx is {}, but shape has rank {}", args.output_dim_idx,
           args.shape.size());
  }
  Shape shape(args.shape);
  const bool counts_sequences = args.input_dim_idx == 0 && !x.lod().empty();
  shape[static_cast<int>(args.output_dim_idx)] =
      counts_sequences ? x.lod().sequences() : x.shape()[static_cast<int>(args.input_dim_idx)];
  return {args.dtype, checked_shape("shape", shape, args.dtype)};
}

void run(const Context& context, const FillConstantBatchSizeLikeArgs& args, const Tensor& out) {
  fill_elements(context, args.value.bits, out);
}

}  // namespace raglan::ops
