#include "generators/kernels/elementwise/elementwise.h"
#include "tests/evolution/declarations.h"

namespace raglan::gen {
namespace {

Results choose(const Operands& in) {
  const Expr chosen = select(in.inputs[2] != 0, in.x, in.y);
  return {chosen, select(chosen > 0, 1, 0)};
}

}  // namespace

std::vector<Kernel> kernels() { return {elementwise(decl::later::choose, {.result = choose})}; }

}  // namespace raglan::gen
