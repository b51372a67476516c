#include "host/lod_reset.h"

#include "runtime/ops/new_level.h"

namespace raglan::ops {

TensorSpec plan(const LodResetArgs& args) {
  const auto& [x, y, target_lod] = args;
  return spec_under(x, y && !y->lod().empty()
                           ? y->lod()
                           : with_inner_level({}, given_offsets(y, "target_lod", target_lod)));
}

Tensor derive(const Context& /*context*/, const LodResetArgs& args, const TensorSpec& out) {
  return TensorInternals::view(args.x, out, TensorInternals::strides(args.x));
}

}  // namespace raglan::ops
