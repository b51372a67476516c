#include "runtime/core/block_cache.h"

#include "runtime/core/memory.h"

namespace raglan {
namespace {

/// Whether a cached block is too large to reuse. One huge batch should not hold its memory for good.
bool is_wasteful(std::size_t cached_bytes, std::size_t wanted) {
  return cached_bytes > (std::size_t{16} << 20) && cached_bytes / 4 > wanted;
}

}  // namespace

BlockCache::~BlockCache() {
  for (Slot& slot : slots_) empty(slot);
}

void* BlockCache::allocate(std::size_t bytes, std::size_t /*alignment*/) noexcept {
  while (Slot* slot = best_for(bytes)) {
    if (slot->is_taken.exchange(true)) continue;
    const bool fits = slot->bytes >= bytes;
    if (fits && !is_wasteful(slot->bytes, bytes)) return slot->memory;
    if (!fits) empty(*slot);
    void* const memory = source_->allocate(bytes, cache_line);
    if (fits && memory == nullptr) return slot->memory;
    empty(*slot);
    slot->memory = memory;
    slot->bytes = memory != nullptr ? bytes : 0;
    slot->is_taken = memory != nullptr;
    return memory;
  }
  return source_->allocate(bytes, cache_line);
}

void BlockCache::deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) noexcept {
  for (Slot& slot : slots_) {
    if (slot.memory != memory) continue;
    slot.is_taken.store(false, std::memory_order_release);
    return;
  }
  source_->deallocate(memory, bytes, cache_line);
}

BlockCache::Slot* BlockCache::best_for(std::size_t bytes) {
  Slot* best = nullptr;
  std::size_t best_bytes = 0;
  for (Slot& slot : slots_) {
    if (slot.is_taken) continue;
    const std::size_t own = slot.bytes;
    if (best == nullptr || (best_bytes < bytes ? own > best_bytes : own >= bytes && own < best_bytes)) {
      best = &slot;
      best_bytes = own;
    }
    if (own == 0) break;  // Slots fill from the front.
  }
  return best;
}

void BlockCache::empty(Slot& slot) {
  if (void* const memory = slot.memory.exchange(nullptr)) source_->deallocate(memory, slot.bytes, cache_line);
}

}  // namespace raglan
