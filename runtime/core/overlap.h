#pragma once

#include <raglan/tensor.h>

#include <algorithm>
#include <cstdint>

namespace raglan {

/// The address range from a tensor's lowest byte up to, but not including, `end`.
struct Footprint {
  std::intptr_t begin;
  std::intptr_t end;

  [[nodiscard]] bool meets(Footprint other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

Footprint strided_footprint(const Tensor& tensor);

inline Footprint footprint_of(const Tensor& tensor) {
  if (!tensor.is_contiguous()) return strided_footprint(tensor);
  const auto first = reinterpret_cast<std::intptr_t>(tensor.data());
  return {first, first + tensor.elements() * size_of(tensor.dtype())};
}

/// A quick bounds test, which rules out most overlaps.
inline bool footprints_meet(const Tensor& a, const Tensor& b) {
  return footprint_of(a).meets(footprint_of(b));
}

/// Whether `a` and `b` have a byte in common. Interleaved slices of one buffer do not overlap. If the strides
/// are so irregular that a bounded search cannot decide, the result is true.
bool overlap(const Tensor& a, const Tensor& b);

/// Whether two indices may address the same element, as with a stride of 0.
bool overlaps_itself(const Tensor& tensor);

/// Whether each index addresses the same memory in both tensors.
bool same_elements(const Tensor& a, const Tensor& b);

}  // namespace raglan
