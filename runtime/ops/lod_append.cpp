#include "host/lod_append.h"

#include "runtime/ops/common/new_level.h"

namespace raglan::ops {

TensorSpec plan(const LodAppendArgs& args) {
  const auto& [x, y, level] = args;
  if (y && !y->lod().empty()) {
    refuse(StatusCode::invalid_lod,
           "y has a LoD, expected only offsets; lod_reset takes the LoD of a tensor");
  }
  std::vector<std::int64_t> offsets = given_offsets(y, "level", level);
  return spec_with_lod(x, y ? "y" : "level",
                       [&] { return with_inner_level(args.x.lod(), std::move(offsets)); });
}

Tensor derive(const Context& /*context*/, const LodAppendArgs& args, const TensorSpec& out) {
  return TensorInternals::view(args.x, out, TensorInternals::strides(args.x));
}

}  // namespace raglan::ops
