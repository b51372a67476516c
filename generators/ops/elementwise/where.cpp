#include "generators/kernels/elementwise/elementwise.h"
#include "generators/kernels/elementwise/variants.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel where{"where"};
  for (const int size : element_sizes) {
    const DType word = word_dtype(size);
    add_elementwise(
        where, {key_of(size)}, {{DType::boolean, word, word}, {word}},
        {.result = [](const Operands& in) { return select(in.inputs[0] != 0, in.inputs[1], in.inputs[2]); }});
  }
  return {where};
}

}  // namespace raglan::gen
