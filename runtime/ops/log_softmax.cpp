#include "host/log_softmax.h"

#include "runtime/ops/common/softmax_along.h"

namespace raglan::ops {

TensorSpec plan(const LogSoftmaxArgs& args) { return plan_softmax(args.x, args.axis); }

void run(const Context& context, const LogSoftmaxArgs& args, const Tensor& out) {
  softmax_along(context, SoftmaxMode::log_softmax, args.x, args.axis, out);
}

}  // namespace raglan::ops
