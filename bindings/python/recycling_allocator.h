#pragma once

#include <raglan/context.h>

#include <mutex>
#include <vector>

namespace raglan::python {

/// Keeps large blocks that were freed, and gives them out again. Every training step allocates the same
/// large tensors, and the operating system would otherwise map and clear their pages each time.
///
/// A block is reused only for a request of nearly its size, so a small tensor never holds a large block.
class RecyclingAllocator final : public Allocator {
 public:
  /// The one allocator. It is never destroyed, so tensors may outlive the interpreter.
  static const std::shared_ptr<RecyclingAllocator>& shared();

  RecyclingAllocator();

  void* allocate(std::size_t bytes, std::size_t alignment) noexcept override;
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override;
  /// Frees the blocks that are kept.
  void release() noexcept;

 private:
  struct Idle {
    void* memory;
    std::size_t bytes;
  };

  void free_oldest_until(std::size_t bytes_left) noexcept;

  std::shared_ptr<Allocator> heap_ = Context::shared().allocator();
  // A forked child may inherit this mutex locked, so no call waits for it. If it is busy, the heap is used.
  std::mutex mutex_;
  std::vector<Idle> idle_;  ///< The oldest comes first.
  std::size_t idle_bytes_ = 0;
};

}  // namespace raglan::python
