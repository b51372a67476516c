// One kernel serves all six comparisons. Its constants are the results where `x` is below `y`, where they are
// equal, and everywhere else.
#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/comparisons.op.h"

namespace raglan::gen {
namespace {

/// For CUDA, LLVM compares the bytes of a word as signed without extending their signs, and it narrows any
/// wider comparison back into that one. So bytes are compared as unsigned, which is reversed if their signs
/// differ.
Expr is_below(const Expr& x, const Expr& y) {
  if (x.type() != Halide::Int(8)) return x < y;
  const Expr left = Halide::reinterpret<std::uint8_t>(x);
  const Expr right = Halide::reinterpret<std::uint8_t>(y);
  return (Halide::cast<std::uint8_t>(left < right) ^ ((left ^ right) >> 7)) != 0;
}

Expr compare(const Operands& in) {
  // Results as wide as the operands need no narrowing of the masks.
  const auto result = [&](int index) {
    return cast(Halide::UInt(in.x.type().bits()), in.constant_bits.at(index));
  };
  return select(is_below(in.x, in.y), result(0), in.x == in.y, result(1), result(2));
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
