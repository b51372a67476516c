#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/logical.op.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  return {elementwise(decl::logical_and, binary(std::bit_and())),
          elementwise(decl::logical_or, binary(std::bit_or()))};
}

}  // namespace raglan::gen
