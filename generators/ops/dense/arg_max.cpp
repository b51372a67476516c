// Pooling gives the row of a maximum from the start of its input. This kernel makes that relative to the
// start of its sequence.
#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/dense/arg_max.op.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel position{decl::arg_max.name};
  add_elementwise(
      position, {key_of(DType::int32)},
      {{DType::int32, DType::int32}, {DType::int64}, Broadcast::last_or_none},
      binary([](const Expr& row, const Expr& first) { return Halide::cast<std::int64_t>(row - first); }));
  return {position};
}

}  // namespace raglan::gen
