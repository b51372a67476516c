#include "host/log_softmax.h"

#include "runtime/ops/softmax_along.h"

namespace raglan::ops {

TensorSpec plan(const LogSoftmaxArgs& args) { return plan_softmax(args.x, args.axis); }

void run(const Context& context, const LogSoftmaxArgs& args, const Tensor& out) {
  softmax_along(context, Weighing::logarithms, args.x, args.axis, out);
}

}  // namespace raglan::ops
