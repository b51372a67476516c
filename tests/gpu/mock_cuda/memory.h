#pragma once

#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <utility>

#include "tests/gpu/ptx/global_memory.h"

namespace mock_cuda {

class Allocation {
 public:
  Allocation(int device, std::uint64_t address, std::size_t size)
      : device(device), address(address), size(size) {}

  /// The memory is mapped when it is first needed, because a test may allocate gigabytes and never use them.
  [[nodiscard]] ptx::Region region() {
    constexpr std::size_t max_poisoned = 64 << 20;
    if (!bytes_) {
      void* const memory =
          mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (memory == MAP_FAILED) throw std::bad_alloc();
      bytes_.reset(memory, [size = size](void* mapped) { munmap(mapped, size); });
      std::memset(memory, 0xff, std::min(size, max_poisoned));  // What was never written is NaN, or -1.
    }
    return {address, {static_cast<std::byte*>(bytes_.get()), size}};
  }

  const int device;
  const std::uint64_t address;
  const std::size_t size;

 private:
  std::shared_ptr<void> bytes_;
};

/// The memory of all the devices, and the host's pinned memory.
class Memory {
 public:
  /// Addresses are never reused, and are aligned to no more than the 256 bytes that the driver promises.
  std::uint64_t allocate(int device, std::size_t bytes) {
    const std::uint64_t address = std::exchange(next_address_, next_address_ + (bytes / 512 + 2) * 512);
    allocations_.try_emplace(address, device, address, bytes);
    used_.at(device) += bytes;
    return address;
  }

  bool free(std::uint64_t address) {
    const auto freed = allocations_.extract(address);
    if (freed) used_.at(freed.mapped().device) -= freed.mapped().size;
    return !freed.empty();
  }

  [[nodiscard]] std::size_t used(int device) const { return used_.at(device); }

  /// Returns null unless all the bytes are in one allocation.
  Allocation* find(std::uint64_t address, std::size_t bytes = 0) {
    const auto found = allocations_.lower_bound(address);
    const bool holds = found != allocations_.end() && address + bytes <= found->first + found->second.size;
    return holds ? &found->second : nullptr;
  }

  ptx::Region region_at(std::uint64_t address) {
    Allocation* const allocation = find(address);
    if (allocation == nullptr) throw ptx::Fault("the memory was freed before the work ran");
    return allocation->region();
  }

  std::byte* at(std::uint64_t address) {
    const ptx::Region region = region_at(address);
    return region.bytes.data() + (address - region.address);
  }

  void* pin(std::size_t bytes) {
    std::vector<std::byte> block(bytes);
    const std::byte* const first = block.data();
    return pinned_.emplace(first, std::move(block)).first->second.data();
  }

  bool unpin(const std::byte* memory) { return pinned_.erase(memory) == 1; }

  [[nodiscard]] bool is_pinned(const std::byte* memory, std::size_t bytes = 1) const {
    const auto found = pinned_.lower_bound(memory);
    return found != pinned_.end() && std::less_equal<>()(memory + bytes, found->first + found->second.size());
  }

 private:
  std::map<std::uint64_t, Allocation, std::greater<>> allocations_;
  std::map<const std::byte*, std::vector<std::byte>, std::greater<>> pinned_;
  std::array<std::size_t, 2> used_{};
  std::uint64_t next_address_ = (std::uint64_t{0xC0DA} << 44) + 256;
};

}  // namespace mock_cuda
