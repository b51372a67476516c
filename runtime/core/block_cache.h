#pragma once

#include <raglan/context.h>

#include <array>
#include <atomic>

namespace raglan {

/// Keeps the blocks that it is given back. It takes no lock, so that a process may fork during a call.
class BlockCache final : public Allocator {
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

  /// The smallest free block that is large enough, or else the one to replace. Null if all are taken.
  Slot* best_for(std::size_t bytes);
  void empty(Slot& slot);

  std::shared_ptr<Allocator> source_;
  std::array<Slot, 256> slots_;
};

}  // namespace raglan
