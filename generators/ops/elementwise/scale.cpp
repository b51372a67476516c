#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/scale.op.h"

namespace raglan::gen {
namespace {

/// The host passes the bias as constant 0 or constant 2, to add it before or after scaling, and zero as the
/// other.
Expr add_multiply_add(const Operands& in) {
  const auto constant = [&](int index) { return maths::wrapping(in.constant(index)); };
  return (maths::wrapping(in.x) + constant(0)) * constant(1) + constant(2);
}

}  // namespace

std::vector<Kernel> kernels() { return {elementwise(decl::scale, {.result = add_multiply_add})}; }

}  // namespace raglan::gen
