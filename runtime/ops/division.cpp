#include "host/division.h"

#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/ops/common/broadcast.h"

namespace raglan::ops {

TensorSpec plan(const DivisionArgs& args) { return Broadcast(args).result(); }

void run(const Context& context, const DivisionArgs& args, const Tensor& out) {
  const RangeCheck zero{
      args.op, 0, 0, StatusCode::invalid_argument, [](BadElement found, std::int32_t /*detail*/) {
        return format("y is 0 at position {}, but an integer divisor may not be zero", found.position);
      }};
  const ErrorFlag error_flag =
      !is_float(out.dtype()) && out.elements() > 0 ? check_range(context, args.y, zero) : ErrorFlag();
  const Broadcast operands(args);
  map_elements(context, args.kernel(out.dtype()),
               {.inputs = {operands.x, operands.y}, .outputs = {out}, .error_flag = error_flag});
}

}  // namespace raglan::ops
