#include "host/unary.h"

namespace raglan::ops {

TensorSpec plan(const UnaryArgs& args) { return args.x.spec(); }

void run(const Context& context, const UnaryArgs& args, const Tensor& out) {
  map_elements(context, args.kernel(out.dtype()), args.x, out);
}

}  // namespace raglan::ops
