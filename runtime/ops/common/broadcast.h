#pragma once

#include "runtime/dispatch/loop_nest.h"

namespace raglan::ops {

/// Aligns the dimensions of two operands by the `axis` attribute. If both have a LoD, they are aligned at
/// dimension 0.
struct Broadcast {
  /// Takes the arguments of any elementwise operator of two operands.
  explicit Broadcast(const auto& args) : Broadcast(args.x, args.y, args.axis) {}
  Broadcast(const Tensor& left, const Tensor& right, std::int64_t axis);

  /// Refuses sizes that do not match.
  [[nodiscard]] TensorSpec result() const;

  int rank;
  BroadcastOperand x, y;
};

}  // namespace raglan::ops
