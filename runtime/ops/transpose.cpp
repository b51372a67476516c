#include "host/transpose.h"

#include <algorithm>
#include <ranges>

namespace raglan::ops {

TensorSpec plan(const TransposeArgs& args) {
  const auto& [x, perm] = args;
  if (!std::ranges::is_permutation(perm, std::views::iota(0, x.rank()))) {
    refuse(StatusCode::invalid_argument,
           "perm is {}, expected each dimension of x once, counted from 0; x has rank {}", perm, x.rank());
  }
  TensorSpec out = x.spec();
  for (int axis = 0; axis < x.rank(); ++axis) out.shape[axis] = x.shape()[static_cast<int>(perm[axis])];
  if (x.rank() > 0 && perm[0] != 0) out.lod = Lod();
  return out;
}

Tensor derive(const Context& /*context*/, const TransposeArgs& args, const TensorSpec& out) {
  Strides strides{};
  for (int axis = 0; axis < args.x.rank(); ++axis) strides[axis] = args.x.strides()[args.perm[axis]];
  return TensorInternals::view(args.x, out, strides);
}

}  // namespace raglan::ops
