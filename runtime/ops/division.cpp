#include "host/division.h"

#include "runtime/launch/find_in_range.h"
#include "runtime/ops/broadcast.h"

namespace raglan::ops {

TensorSpec plan(const DivisionArgs& args) { return Broadcast(args).result(); }

void run(const Context& context, const DivisionArgs& args, const Tensor& out) {
  if (!is_float(out.dtype()) && out.elements() > 0) {
    if (const auto zero = find_in_range(context, args.y, 0, 0)) {
      refuse(StatusCode::invalid_argument, "y is 0 at position {}, but an integer divisor may not be zero",
             zero->position);
    }
  }
  const Broadcast operands(args);
  map_elements(context, args.kernel(out.dtype()), operands.x, operands.y, out);
}

}  // namespace raglan::ops
