#include "runtime/core/memory.h"

#include <sys/mman.h>

#include <cstdlib>

#include "runtime/core/gpu_calls.h"
#include "runtime/core/machine.h"
#include "runtime/core/refuse.h"

namespace raglan {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

class HeapAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) noexcept override {
    if (bytes < huge_page) return aligned(bytes, alignment);
    if (exceeds_machine(static_cast<std::int64_t>(std::min<std::size_t>(bytes, no_limit)))) return nullptr;
    // Huge pages save most of the page faults of a new tensor, and most TLB misses of a gather.
    void* memory = aligned(bytes, std::max(alignment, huge_page));
    if (memory != nullptr) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) noexcept override {
    std::free(memory);
  }

 private:
  static void* aligned(std::size_t bytes, std::size_t alignment) {
    void* memory = nullptr;
    return posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) == 0 ? memory : nullptr;
  }
};

}  // namespace

Allocator& heap_allocator() noexcept {
  static Immortal<HeapAllocator> heap;
  return heap.value;
}

void check_table_fits(std::string_view what, double count, std::int64_t bytes_each) {
  const double bytes = std::min(count * static_cast<double>(bytes_each), 0x1p62);
  if (exceeds_machine(static_cast<std::int64_t>(bytes))) {
    refuse(StatusCode::out_of_memory, "out of memory: {} would take {} bytes", what, bytes);
  }
}

Block::Block(const std::shared_ptr<Allocator>& allocator, std::int64_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  allocator_ = allocator;
  data_ = static_cast<std::byte*>(allocator->allocate(bytes_, cache_line));
  if (data_ != nullptr) return;
  if (gpu::throw_allocation_error != nullptr) gpu::throw_allocation_error();
  refuse(StatusCode::out_of_memory, "out of memory: cannot allocate {} bytes", bytes);
}

Block::~Block() {
  if (data_ != nullptr) allocator_->deallocate(data_, bytes_, cache_line);
}

}  // namespace raglan
