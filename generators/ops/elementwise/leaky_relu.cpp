#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/leaky_relu.op.h"

namespace raglan::gen {
namespace {

Expr leak(const Operands& in) { return select(in.x > 0, in.x, in.x * in.constant(0)); }

}  // namespace

std::vector<Kernel> kernels() { return {elementwise(decl::leaky_relu, {.result = leak})}; }

}  // namespace raglan::gen
