#include "host/reduce_mean.h"

#include <limits>

#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {

TensorSpec plan(const ReduceMeanArgs& args) {
  return AlongAxis(args.x, args.axis).reduced_spec(args.keep_dim, args.x.dtype());
}

void run(const Context& context, const ReduceMeanArgs& args, const Tensor& out) {
  AlongAxis(args.x, args.axis)
      .reduce(context, Reduction::sum, Divisor::length, std::numeric_limits<double>::quiet_NaN(), out);
}

}  // namespace raglan::ops
