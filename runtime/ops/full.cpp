#include "host/full.h"

#include "runtime/kernels/copy/copy.h"

namespace raglan::ops {

TensorSpec plan(const FullArgs& args) { return {args.dtype, checked_shape("shape", args.shape, args.dtype)}; }

void run(const Context& context, const FullArgs& args, const Tensor& out) {
  fill_elements(context, args.value.bits, out);
}

}  // namespace raglan::ops
