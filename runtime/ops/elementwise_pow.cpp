#include "host/elementwise_pow.h"

#include <limits>

#include "kernels/elementwise_pow.h"
#include "runtime/launch/elementwise.h"
#include "runtime/launch/forbidden.h"
#include "runtime/ops/broadcast.h"

namespace raglan::ops {

TensorSpec plan(const ElementwisePowArgs& args) { return Broadcast(args).result(); }

void run(const Context& context, const ElementwisePowArgs& args, const Tensor& out) {
  const std::int64_t lowest = out.dtype() == DType::int32 ? std::numeric_limits<std::int32_t>::min()
                                                          : std::numeric_limits<std::int64_t>::min();
  const Forbidden negative{
      "elementwise_pow", lowest, -1, StatusCode::invalid_argument, [](Found found, std::int32_t /*detail*/) {
        return format("y is {} at position {}, but an integer exponent may not be negative", found.value,
                      found.position);
      }};
  const Gate gate = !is_float(out.dtype()) && out.elements() > 0 ? forbid(context, args.y, negative) : Gate();
  const Broadcast operands(args);
  map_elements(context, kernels::elementwise_pow(out.dtype()), operands.x, operands.y, out, gate);
}

}  // namespace raglan::ops
