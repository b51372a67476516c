#include "bindings/python/recycling_allocator.h"

#include <algorithm>
#include <bit>

#include "runtime/core/memory.h"

namespace raglan::python {
namespace {

constexpr std::size_t smallest_block = std::size_t{128} << 10;
constexpr std::size_t most_idle_bytes = std::size_t{256} << 20;

bool is_recycled(std::size_t bytes, std::size_t alignment) {
  return bytes >= smallest_block && bytes <= most_idle_bytes && alignment <= cache_line;
}

/// Rounds up by at most a quarter, so that batches of different lengths can use the same blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::bit_floor(bytes) / 4;
  return (bytes + step - 1) / step * step;
}

}  // namespace

const std::shared_ptr<RecyclingAllocator>& RecyclingAllocator::shared() {
  static const auto* const one = new std::shared_ptr(std::make_shared<RecyclingAllocator>());
  return *one;
}

RecyclingAllocator::RecyclingAllocator() { idle_.reserve(most_idle_bytes / smallest_block); }

void* RecyclingAllocator::allocate(std::size_t bytes, std::size_t alignment) noexcept {
  if (!is_recycled(bytes, alignment)) return heap_->allocate(bytes, alignment);
  bytes = size_class(bytes);
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
    // The newest block is the likeliest to be in the cache.
    const auto found = std::ranges::find(idle_.rbegin(), idle_.rend(), bytes, &Idle::bytes);
    if (found != idle_.rend()) {
      void* const memory = found->memory;
      idle_.erase(std::next(found).base());
      idle_bytes_ -= bytes;
      return memory;
    }
  }
  return heap_->allocate(bytes, cache_line);
}

void RecyclingAllocator::deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept {
  if (!is_recycled(bytes, alignment)) {
    heap_->deallocate(memory, bytes, alignment);
    return;
  }
  bytes = size_class(bytes);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) {
    heap_->deallocate(memory, bytes, cache_line);
    return;
  }
  free_oldest_until(most_idle_bytes - bytes);
  idle_.push_back({memory, bytes});
  idle_bytes_ += bytes;
}

void RecyclingAllocator::release() noexcept {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) free_oldest_until(0);
}

void RecyclingAllocator::free_oldest_until(std::size_t bytes_left) noexcept {
  auto kept = idle_.begin();
  for (; idle_bytes_ > bytes_left; ++kept) {
    heap_->deallocate(kept->memory, kept->bytes, cache_line);
    idle_bytes_ -= kept->bytes;
  }
  idle_.erase(idle_.begin(), kept);
}

}  // namespace raglan::python
