#pragma once

#include <raglan/tensor.h>

#include <cstdint>

namespace raglan {

/// The addresses from a tensor's lowest byte up to, but not including, `end`.
struct Footprint {
  std::intptr_t begin;
  std::intptr_t end;
};

Footprint footprint_of(const Tensor& tensor);

/// Whether some byte belongs to an element of each. Interleaved slices of one buffer do not overlap. Strides
/// so irregular that a bounded search cannot tell count as overlapping.
bool overlap(const Tensor& a, const Tensor& b);

/// Whether two indices may name one element, as with a stride of 0.
bool overlaps_itself(const Tensor& tensor);

/// Whether each index names the same memory in both.
bool same_elements(const Tensor& a, const Tensor& b);

}  // namespace raglan
