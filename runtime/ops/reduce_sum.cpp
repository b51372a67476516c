#include "host/reduce_sum.h"

#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {

TensorSpec plan(const ReduceSumArgs& args) {
  return AlongAxis(args.x, args.axis).reduced_spec(args.keep_dim, args.x.dtype());
}

void run(const Context& context, const ReduceSumArgs& args, const Tensor& out) {
  AlongAxis(args.x, args.axis).reduce(context, Reduction::sum, Divisor::one, 0, out);
}

}  // namespace raglan::ops
