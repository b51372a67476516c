#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/clip.op.h"

namespace raglan::gen {
namespace {

/// A NaN fails both comparisons, and so passes through.
Expr clip(const Operands& in) {
  const Expr low = in.constant(0, in.dtype);
  const Expr high = in.constant(1, in.dtype);
  const Expr raised = select(in.x < low, low, in.x);
  return select(raised > high, high, raised);
}

}  // namespace

std::vector<Kernel> kernels() { return {elementwise(decl::clip, {.result = clip})}; }

}  // namespace raglan::gen
