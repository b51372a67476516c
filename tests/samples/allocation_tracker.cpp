#include "tests/samples/allocation_tracker.h"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace raglan::test {
namespace {

void* take(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) noexcept {
  void* memory = nullptr;
  if (!allocation_policy.grants(bytes) || posix_memalign(&memory, alignment, bytes) != 0) return nullptr;
  ++blocks_held;
  const std::int64_t now = bytes_held += static_cast<std::int64_t>(malloc_usable_size(memory));
  if (now > peak_bytes_held) peak_bytes_held = now;
  return memory;
}

void release(void* memory) noexcept {
  blocks_held -= memory != nullptr ? 1 : 0;
  bytes_held -= static_cast<std::int64_t>(malloc_usable_size(memory));
  std::free(memory);
}

}  // namespace

void* CountingAllocator::allocate(std::size_t bytes, std::size_t alignment) noexcept {
  void* memory = take(bytes, alignment);
  total += memory != nullptr ? 1 : 0;
  held += memory != nullptr ? bytes : 0;
  return memory;
}

void CountingAllocator::deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) noexcept {
  held -= bytes;
  release(memory);
}

}  // namespace raglan::test

// A sanitizer replaces every form of these operators, so each form must be defined here and none may rely on
// another.
void* operator new(std::size_t bytes) {
  void* memory = raglan::test::take(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return raglan::test::take(bytes);
}
void operator delete(void* memory) noexcept { raglan::test::release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { raglan::test::release(memory); }
