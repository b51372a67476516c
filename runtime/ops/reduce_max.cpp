#include "host/reduce_max.h"

#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {

TensorSpec plan(const ReduceMaxArgs& args) {
  return AlongAxis(args.x, args.axis).reduced_spec(args.keep_dim, args.x.dtype());
}

void run(const Context& context, const ReduceMaxArgs& args, const Tensor& out) {
  AlongAxis(args.x, args.axis).reduce(context, Reduction::max, Divisor::one, lowest_of(out.dtype()), out);
}

}  // namespace raglan::ops
