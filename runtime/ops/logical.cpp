#include "host/logical.h"

#include "runtime/ops/common/broadcast.h"

namespace raglan::ops {

TensorSpec plan(const LogicalArgs& args) { return Broadcast(args).result(); }

void run(const Context& context, const LogicalArgs& args, const Tensor& out) {
  const Broadcast operands(args);
  map_elements(context, args.kernel(out.dtype()), {.inputs = {operands.x, operands.y}, .outputs = {out}});
}

}  // namespace raglan::ops
