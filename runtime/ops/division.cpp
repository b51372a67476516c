#include "host/division.h"

#include "runtime/launch/forbidden.h"
#include "runtime/ops/broadcast.h"

namespace raglan::ops {

TensorSpec plan(const DivisionArgs& args) { return Broadcast(args).result(); }

void run(const Context& context, const DivisionArgs& args, const Tensor& out) {
  const Forbidden zero{args.op, 0, 0, StatusCode::invalid_argument, [](Found found, std::int32_t /*detail*/) {
                         return format("y is 0 at position {}, but an integer divisor may not be zero",
                                       found.position);
                       }};
  const Gate gate = !is_float(out.dtype()) && out.elements() > 0 ? forbid(context, args.y, zero) : Gate();
  const Broadcast operands(args);
  map_elements(context, args.kernel(out.dtype()), operands.x, operands.y, out, gate);
}

}  // namespace raglan::ops
