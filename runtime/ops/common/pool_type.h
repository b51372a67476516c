#pragma once

#include <raglan/choices.h>

#include "generators/kernels/segment_reduce/variants.h"

namespace raglan::ops {

inline Reduction reduction_for(PoolType type, bool with_index = false) {
  if (type == PoolType::max) return with_index ? Reduction::max_with_index : Reduction::max;
  return type == PoolType::min ? Reduction::min : Reduction::sum;
}

inline Divisor divisor_for(PoolType type) {
  if (type == PoolType::average) return Divisor::length;
  return type == PoolType::sqrt ? Divisor::root_of_length : Divisor::one;
}

}  // namespace raglan::ops
