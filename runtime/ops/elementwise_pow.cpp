#include "host/elementwise_pow.h"

#include <limits>

#include "kernels/elementwise_pow.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/ops/common/broadcast.h"

namespace raglan::ops {

TensorSpec plan(const ElementwisePowArgs& args) { return Broadcast(args).result(); }

void run(const Context& context, const ElementwisePowArgs& args, const Tensor& out) {
  const std::int64_t lowest = out.dtype() == DType::int32 ? std::numeric_limits<std::int32_t>::min()
                                                          : std::numeric_limits<std::int64_t>::min();
  const RangeCheck negative{"elementwise_pow", lowest, -1, StatusCode::invalid_argument,
                            [](BadElement found, std::int32_t /*detail*/) {
                              return format(
                                  "y is {} at position {}, but an integer exponent may not be negative",
                                  found.value, found.position);
                            }};
  const ErrorFlag error_flag =
      !is_float(out.dtype()) && out.elements() > 0 ? check_range(context, args.y, negative) : ErrorFlag();
  const Broadcast operands(args);
  map_elements(context, kernels::elementwise_pow(out.dtype()),
               {.inputs = {operands.x, operands.y}, .outputs = {out}, .error_flag = error_flag});
}

}  // namespace raglan::ops
