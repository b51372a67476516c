#pragma once

#include <raglan/context.h>

#include <array>
#include <atomic>

#include "runtime/core/internal_api.h"

namespace raglan {

/// An allocator that caches freed blocks for reuse. It is lock-free, so that a process may fork during a
/// call.
class RAGLAN_INTERNAL_API BlockCache final : public Allocator {
 public:
  explicit BlockCache(std::shared_ptr<Allocator> source) : source_(std::move(source)) {}
  ~BlockCache() override;

  void* allocate(std::size_t bytes, std::size_t alignment) noexcept override;
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override;

 private:
  struct Slot {
    std::atomic<bool> is_taken = false;
    std::atomic<std::size_t> bytes = 0;
    std::atomic<void*> memory = nullptr;
  };

  /// Returns the smallest free slot that is large enough, or else the largest free slot, to be replaced.
  /// Returns null if all slots are taken.
  Slot* best_for(std::size_t bytes);
  void empty(Slot& slot);

  std::shared_ptr<Allocator> source_;
  std::array<Slot, 256> slots_;
};

}  // namespace raglan
