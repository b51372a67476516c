// Functions that choose the variant of `cast` or `where` for the given dtypes.
#pragma once

#include <raglan/dtype.h>

#include <utility>

namespace raglan {

/// The unsigned dtype with elements of `size` bytes.
constexpr DType word_dtype(int size) {
  return size == 1 ? DType::uint8 : size == 2 ? DType::uint16 : size == 4 ? DType::uint32 : DType::uint64;
}

/// The two dtypes of the kernel that casts `from` to `to`. They are equal if the cast is a copy. Integers
/// wrap, so a sign matters only where it is extended, and most casts between integers share a kernel.
constexpr std::pair<DType, DType> cast_variant(DType from, DType to) {
  if (from == to || is_float(from) || is_float(to)) return {from, to};
  const bool keeps_from = from == DType::boolean || size_of(from) < size_of(to);
  return {keeps_from ? from : word_dtype(size_of(from)), to == DType::boolean ? to : word_dtype(size_of(to))};
}

}  // namespace raglan
