#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>

namespace raglan::gpu {

/// Whether every address and every stride is a multiple of 16 bytes, so that a kernel may load and store that
/// many at a time. The strides are given in elements.
inline bool is_vector_aligned(std::initializer_list<const void*> addresses,
                              std::initializer_list<std::int64_t> strides, int element_size) {
  constexpr int bytes = 16;
  return std::ranges::all_of(addresses,
                             [](const void* at) { return std::bit_cast<std::uintptr_t>(at) % bytes == 0; }) &&
         std::ranges::all_of(strides,
                             [=](std::int64_t stride) { return stride % (bytes / element_size) == 0; });
}

}  // namespace raglan::gpu
