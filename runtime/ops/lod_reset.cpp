#include "host/lod_reset.h"

#include "runtime/ops/common/new_level.h"

namespace raglan::ops {

TensorSpec plan(const LodResetArgs& args) {
  const auto& [x, y, target_lod] = args;
  if (y && !y->lod().empty()) return spec_with_lod(x, "y", [&] { return args.y->lod(); });
  std::vector<std::int64_t> offsets = given_offsets(y, "target_lod", target_lod);
  return spec_with_lod(x, y ? "y" : "target_lod", [&] { return with_inner_level({}, std::move(offsets)); });
}

Tensor derive(const Context& /*context*/, const LodResetArgs& args, const TensorSpec& out) {
  return TensorInternals::view(args.x, out, TensorInternals::strides(args.x));
}

}  // namespace raglan::ops
