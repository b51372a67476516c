#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/logical_not.op.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  return {elementwise(decl::logical_not, unary([](const Expr& x) { return x ^ 1; }))};
}

}  // namespace raglan::gen
