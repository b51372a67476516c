#include "generators/elementwise/gelu.op.h"
#include "generators/kernel/elementwise.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel by_tanh = elementwise(decl::gelu, unary(maths::gelu_by_tanh, Cost::heavy));
  by_tanh.name += "_by_tanh";
  return {elementwise(decl::gelu, unary(maths::gelu, Cost::heavy)), by_tanh};
}

}  // namespace raglan::gen
