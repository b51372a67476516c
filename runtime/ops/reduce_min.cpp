#include "host/reduce_min.h"

#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {

TensorSpec plan(const ReduceMinArgs& args) {
  return AlongAxis(args.x, args.axis).reduced_spec(args.keep_dim, args.x.dtype());
}

void run(const Context& context, const ReduceMinArgs& args, const Tensor& out) {
  AlongAxis(args.x, args.axis).reduce(context, Reduction::min, Divisor::one, highest_of(out.dtype()), out);
}

}  // namespace raglan::ops
