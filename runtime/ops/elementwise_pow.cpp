#include "host/elementwise_pow.h"

#include <limits>

#include "kernels/elementwise_pow.h"
#include "runtime/launch/elementwise.h"
#include "runtime/launch/find_in_range.h"
#include "runtime/ops/broadcast.h"

namespace raglan::ops {

TensorSpec plan(const ElementwisePowArgs& args) { return Broadcast(args).result(); }

void run(const Context& context, const ElementwisePowArgs& args, const Tensor& out) {
  if (!is_float(out.dtype()) && out.elements() > 0) {
    const std::int64_t lowest = out.dtype() == DType::int32 ? std::numeric_limits<std::int32_t>::min()
                                                            : std::numeric_limits<std::int64_t>::min();
    if (const auto negative = find_in_range(context, args.y, lowest, -1)) {
      refuse(StatusCode::invalid_argument,
             "y is {} at position {}, but an integer exponent may not be negative", negative->value,
             negative->position);
    }
  }
  const Broadcast operands(args);
  map_elements(context, kernels::elementwise_pow(out.dtype()), operands.x, operands.y, out);
}

}  // namespace raglan::ops
