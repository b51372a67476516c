#include "host/reduce_max.h"

#include <limits>

#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {

TensorSpec plan(const ReduceMaxArgs& args) {
  return AlongAxis(args.x, args.axis).reduced_spec(args.keep_dim, args.x.dtype());
}

void run(const Context& context, const ReduceMaxArgs& args, const Tensor& out) {
  AlongAxis(args.x, args.axis)
      .reduce(context, Reduction::max, Divisor::one, -std::numeric_limits<double>::infinity(), out);
}

}  // namespace raglan::ops
