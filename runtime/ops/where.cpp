#include "host/where.h"

#include "kernels/where.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/ops/common/where.h"

namespace raglan::ops {

TensorSpec plan(const WhereArgs& args) {
  const auto [rank, operands, ragged] = Aligned(args);
  Strides sizes{};
  for (int axis = 0; axis < rank; ++axis) {
    sizes[axis] = 1;
    for (const BroadcastOperand& operand : operands) {
      const std::int64_t size = operand.size(axis);
      if (size == 1) continue;
      if (sizes[axis] != 1 && sizes[axis] != size) {
        refuse(StatusCode::invalid_shape,
               "condition of shape {}, x of shape {} and y of shape {} do not broadcast",
               args.condition.shape(), args.x.shape(), args.y.shape());
      }
      sizes[axis] = size;
    }
  }
  const bool keeps_lod = ragged && operands[*ragged].first_axis == 0 && operands[*ragged].size(0) == sizes[0];
  return {args.x.dtype(), checked_shape("the result's shape", std::span(sizes).first(rank), args.x.dtype()),
          keeps_lod ? operands[*ragged].tensor.lod() : Lod()};
}

void run(const Context& context, const WhereArgs& args, const Tensor& out) {
  const auto [x, y, condition] = Aligned(args).operands;
  map_elements(context, kernels::where(size_of(out.dtype())),
               {.inputs = {condition, x, y}, .outputs = {out}});
}

}  // namespace raglan::ops
