#include "host/fill.h"

#include "runtime/kernels/copy/copy.h"

namespace raglan::ops {

TensorSpec plan(const FillArgs& args) { return args.x.spec(); }

void run(const Context& context, const FillArgs& args, const Tensor& out) {
  fill_elements(context, args.value.bits, out);
}

}  // namespace raglan::ops
