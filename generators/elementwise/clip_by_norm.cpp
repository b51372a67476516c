#include "generators/elementwise/clip_by_norm.op.h"
#include "generators/kernel/elementwise.h"
#include "runtime/core/element.h"

namespace raglan::gen {
namespace {

/// The factor comes in two parts, because their product may be too small for the compute type.
Expr rescale(const Operands& in) {
  return in.x * in.constant(0, computed_in(in.dtype)) * in.constant(1, computed_in(in.dtype));
}

}  // namespace

std::vector<Kernel> kernels() { return {elementwise(decl::clip_by_norm, {.result = rescale})}; }

}  // namespace raglan::gen
