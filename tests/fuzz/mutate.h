// Makes valid calls, and mutates them slightly.
#pragma once

#include "tests/fuzz/fuzz_source.h"
#include "tests/samples/sample.h"

namespace raglan::test {

/// A variant of any operator, with random values for its choices and flags.
Variant any_variant(FuzzSource& source);
Sizes any_sizes(FuzzSource& source, const Variant& variant);

/// Changes one shape, dtype, LoD, element or attribute, or leaves an argument out.
void mutate(FuzzSource& source, const Variant& variant, registry::Call& call);
void mutate(FuzzSource& source, Tensor& tensor);

/// A tensor whose bytes are all 1, with its dimensions in any order, and with gaps and negative strides. Its
/// allocation ends exactly where it does.
Tensor with_any_strides(FuzzSource& source, const TensorSpec& spec);

/// Whether a tensor of this shape is cheap to copy and compare.
inline bool is_small(const Shape& shape) {
  double count = 1;
  for (const std::int64_t size : shape) count *= static_cast<double>(std::max<std::int64_t>(size, 1));
  return count <= 1 << 15;
}

}  // namespace raglan::test
