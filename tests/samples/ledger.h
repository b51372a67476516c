// Watches, limits and fails the memory of a whole program. Linking it replaces `operator new`.
#pragma once

#include <raglan/context.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

namespace raglan::test {

/// What this thread is granted, by `operator new` and by any `CountingAllocator`.
struct Ledger {
  int requests = 0;
  /// The number of the request that fails,
  int failing = -1;
  /// and whether all the later ones do too.
  bool stays_out = false;
  std::size_t largest_granted = std::numeric_limits<std::size_t>::max();

  bool grants(std::size_t bytes) {
    const int number = requests++;
    return bytes <= largest_granted && (stays_out ? number < failing : number != failing);
  }
};

inline thread_local Ledger ledger;

/// Over all threads.
inline std::atomic<std::int64_t> blocks_held = 0, bytes_held = 0, most_bytes_held = 0;

/// How far `body` raises the bytes that are held, at the most.
std::int64_t peak_bytes_of(const auto& body) {
  const std::int64_t before = most_bytes_held = bytes_held.load();
  body();
  return most_bytes_held - before;
}

class CountingAllocator : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) noexcept override;
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override;

  int total = 0;
  std::size_t held = 0;
};

}  // namespace raglan::test
