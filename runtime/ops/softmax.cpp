#include "host/softmax.h"

#include "runtime/ops/common/softmax_along.h"

namespace raglan::ops {

TensorSpec plan(const SoftmaxArgs& args) { return plan_softmax(args.x, args.axis); }

void run(const Context& context, const SoftmaxArgs& args, const Tensor& out) {
  softmax_along(context, SoftmaxMode::softmax, args.x, args.axis, out);
}

}  // namespace raglan::ops
