#pragma once

#include "host/where.h"
#include "runtime/dispatch/loop_nest.h"

namespace raglan::ops {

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

}  // namespace raglan::ops
