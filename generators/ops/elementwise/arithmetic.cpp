#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/arithmetic.op.h"

namespace raglan::gen {
namespace {

using maths::wrapping;

Expr add(const Expr& x, const Expr& y) { return wrapping(x) + wrapping(y); }
Expr subtract(const Expr& x, const Expr& y) { return wrapping(x) - wrapping(y); }
Expr multiply(const Expr& x, const Expr& y) { return wrapping(x) * wrapping(y); }

}  // namespace

std::vector<Kernel> kernels() {
  return {elementwise(decl::elementwise_add, binary(add)),
          elementwise(decl::elementwise_sub, binary(subtract)),
          elementwise(decl::elementwise_mul, binary(multiply)),
          elementwise(decl::elementwise_max, binary(maths::max)),
          elementwise(decl::elementwise_min, binary(maths::min))};
}

}  // namespace raglan::gen
