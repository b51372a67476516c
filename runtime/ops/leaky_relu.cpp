#include "host/leaky_relu.h"

#include "kernels/leaky_relu.h"
#include "runtime/launch/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const LeakyReluArgs& args) { return args.x.spec(); }

void run(const Context& context, const LeakyReluArgs& args, const Tensor& out) {
  map_elements(context, kernels::leaky_relu(out.dtype()), args.x, out, {args.alpha.bits});
}

}  // namespace raglan::ops
