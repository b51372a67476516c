#include "generators/elementwise/clip_by_norm.op.h"
#include "generators/kernel/elementwise.h"

namespace raglan::gen {
namespace {

/// The factor comes in two parts, because their product may be too small for the compute type.
Expr rescale(const Operands& in) { return in.x * in.constant(0) * in.constant(1); }

}  // namespace

std::vector<Kernel> kernels() { return {elementwise(decl::clip_by_norm, {.result = rescale})}; }

}  // namespace raglan::gen
