#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>

namespace raglan::gpu {

/// Whether a kernel may load and store 16 bytes at a time, from these addresses and at these distances in
/// elements from them.
inline bool holds_vectors(std::initializer_list<const void*> addresses,
                          std::initializer_list<std::int64_t> strides, int element_size) {
  constexpr int bytes = 16;
  return std::ranges::all_of(addresses,
                             [](const void* at) { return std::bit_cast<std::uintptr_t>(at) % bytes == 0; }) &&
         std::ranges::all_of(strides,
                             [=](std::int64_t stride) { return stride % (bytes / element_size) == 0; });
}

}  // namespace raglan::gpu
