// The four casts that layers need, so that a program with a layer does not link all the others.
#include "generators/kernels/elementwise/elementwise.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel convert{"convert_halves"};
  for (const DType half : {DType::float16, DType::bfloat16}) {
    for (const auto& [from, to] : {std::pair(half, DType::float32), std::pair(DType::float32, half)}) {
      add_elementwise(convert, {key_of(from), key_of(to)}, {{from}, {to}},
                      unary([](const Expr& x) { return x; }));
    }
  }
  return {convert};
}

}  // namespace raglan::gen
