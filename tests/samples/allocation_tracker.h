// Counts a whole program's allocations, and can make them fail. Linking it replaces `operator new`.
#pragma once

#include <raglan/context.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

namespace raglan::test {

/// Decides which of this thread's requests to `operator new` and to any `CountingAllocator` succeed.
struct AllocationPolicy {
  int requests = 0;
  /// The number of the request that fails.
  int failing = -1;
  /// Whether all the later requests fail too.
  bool keeps_failing = false;
  std::size_t largest_granted = std::numeric_limits<std::size_t>::max();

  bool grants(std::size_t bytes) {
    const int number = requests++;
    return bytes <= largest_granted && (keeps_failing ? number < failing : number != failing);
  }
};

inline thread_local AllocationPolicy allocation_policy;

/// These count over all threads.
inline std::atomic<std::int64_t> blocks_held = 0, bytes_held = 0, peak_bytes_held = 0;

/// The peak of the bytes that are allocated while `body` runs, beyond those that were allocated before.
std::int64_t peak_bytes_of(const auto& body) {
  const std::int64_t before = peak_bytes_held = bytes_held.load();
  body();
  return peak_bytes_held - before;
}

class CountingAllocator : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) noexcept override;
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override;

  int total = 0;
  std::size_t held = 0;
};

}  // namespace raglan::test
