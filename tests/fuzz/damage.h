// Valid calls, and ways to spoil them a little.
#pragma once

#include "tests/fuzz/dice.h"
#include "tests/samples/sample.h"

namespace raglan::test {

/// With any choices and flags.
Variant any_variant(Dice& dice);
Sizes any_sizes(Dice& dice, const Variant& variant);

/// Changes one shape, dtype, LoD, element or attribute, or leaves an argument out.
void damage(Dice& dice, const Variant& variant, registry::Call& call);
void damage(Dice& dice, Tensor& tensor);

/// Bytes of 1, with any order of dimensions, gaps and directions, in a block that ends where it does.
Tensor laid_out(Dice& dice, const TensorSpec& spec);

/// Whether it can be copied and compared in passing.
inline bool is_small(const Shape& shape) {
  double count = 1;
  for (const std::int64_t size : shape) count *= static_cast<double>(std::max<std::int64_t>(size, 1));
  return count <= 1 << 15;
}

}  // namespace raglan::test
