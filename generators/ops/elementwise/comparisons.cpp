// One kernel serves all six comparisons. Its constants are the results where `x` is below `y`, where they are
// equal, and everywhere else.
#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/comparisons.op.h"

namespace raglan::gen {
namespace {

Expr compare(const Operands& in) {
  // Results as wide as the operands need no narrowing of the masks.
  const auto result = [&](int index) {
    return cast(Halide::UInt(in.x.type().bits()), in.constant_bits.at(index));
  };
  return select(in.x < in.y, result(0), in.x == in.y, result(1), result(2));
}

}  // namespace

std::vector<Kernel> kernels() {
  Kernel kernel{"compare"};
  for (const DType dtype : decl::equal.inputs[0].dtypes) {
    add_elementwise(kernel, {key_of(dtype)}, {{dtype, dtype}, {DType::boolean}}, {.result = compare});
  }
  return {kernel};
}

}  // namespace raglan::gen
