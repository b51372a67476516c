#include "host/where.h"

#include "kernels/where.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::ops {
namespace {

/// `x`, `y` and `condition`, in the order in which the result takes a LoD.
struct Aligned {
  static constexpr std::array names{"x", "y", "condition"};

  explicit Aligned(const WhereArgs& args)
      : rank(std::max({args.x.rank(), args.y.rank(), args.condition.rank()})),
        operands{BroadcastOperand::at_end(args.x, rank), BroadcastOperand::at_end(args.y, rank),
                 BroadcastOperand::at_end(args.condition, rank)} {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].tensor.lod().empty()) continue;
      if (!ragged) ragged = i;
      if (i == *ragged) continue;
      check_same_sequences(names[i], operands[i].tensor.lod(), names[*ragged],
                           operands[*ragged].tensor.lod());
      operands[i].first_axis = operands[*ragged].first_axis = 0;
    }
  }

  int rank;
  std::array<BroadcastOperand, 3> operands;
  std::optional<std::size_t> ragged;  ///< The first operand that has a LoD.
};

}  // namespace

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
