#include "runtime/ops/common/broadcast.h"

#include <algorithm>

#include "runtime/core/refuse.h"
#include "runtime/core/sequence_checks.h"

namespace raglan::ops {

Broadcast::Broadcast(const Tensor& left, const Tensor& right, std::int64_t axis)
    : rank(std::max(left.rank(), right.rank())),
      x(BroadcastOperand::at_end(left, rank)),
      y(BroadcastOperand::at_end(right, rank)) {
  if (!left.lod().empty() && !right.lod().empty()) {
    check_same_sequences("y", right.lod(), "x", left.lod());
    if (axis > 0) {
      refuse(StatusCode::invalid_lod, "axis is {}, but x and y both have a LoD, so they line up by rows",
             axis);
    }
    x.first_axis = y.first_axis = 0;
    return;
  }
  if (axis == -1) return;
  BroadcastOperand& lower = left.rank() < right.rank() ? x : y;
  int needed = lower.tensor.rank();
  while (needed > 0 && lower.tensor.shape()[needed - 1] == 1) --needed;
  if (axis > rank - needed) {
    refuse(StatusCode::invalid_shape, "axis is {}, but from there {} of shape {} does not fit in rank {}",
           axis, &lower == &x ? "x" : "y", lower.tensor.shape(), rank);
  }
  lower.first_axis = static_cast<int>(axis);
}

TensorSpec Broadcast::result() const {
  TensorSpec out{x.tensor.dtype(), (x.tensor.rank() == rank ? x : y).tensor.shape()};
  bool grew = false;
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t left = x.size(axis);
    const std::int64_t right = y.size(axis);
    if (left != right && left != 1 && right != 1) {
      refuse(
          StatusCode::invalid_shape,
          "x of shape {} and y of shape {} do not broadcast: dimension {} of the result would be {} and {}",
          x.tensor.shape(), y.tensor.shape(), axis, left, right);
    }
    const std::int64_t size = left == 1 ? right : left;
    grew |= std::exchange(out.shape[axis], size) != size;
  }
  if (grew) checked_shape("the result's shape", out.shape, out.dtype);

  const BroadcastOperand& ragged = x.tensor.lod().empty() ? y : x;
  if (rank > 0 && ragged.first_axis == 0 && ragged.size(0) == out.shape[0]) out.lod = ragged.tensor.lod();
  return out;
}

}  // namespace raglan::ops
