#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/gelu.op.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel by_tanh = elementwise(decl::gelu, unary(maths::gelu_by_tanh, Cost::heavy));
  by_tanh.name += "_by_tanh";
  by_tanh.arguments_of = decl::gelu.name;
  return {elementwise(decl::gelu, unary(maths::gelu, Cost::heavy)), by_tanh};
}

}  // namespace raglan::gen
