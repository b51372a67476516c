#pragma once

#include <memory>

#include "tests/gpu/ptx/thread.h"
#include "tests/gpu/ptx/traffic.h"

namespace ptx {

enum class Access : std::uint8_t { load, store };

/// An allocation on the device.
struct Region {
  Bits address;
  std::span<std::byte> bytes;
};

/// The global memory of one launch, which is only the allocations that its arguments point into.
class GlobalMemory {
 public:
  /// `regions` has an entry for each pointer among the arguments. `counter` may be null.
  GlobalMemory(std::span<const Region> regions, TrafficCounter* counter);

  std::byte* locate(const Thread& thread, Bits address, Bits size, Access access) {
    for (const Entry& entry : entries_) {
      const Bits offset = address - entry.region.address;
      if (offset >= entry.region.bytes.size() || size > entry.region.bytes.size() - offset) continue;
      if (entry.users) note_use({&entry.users[offset], size}, thread, access);
      if (counter_ != nullptr) counter_->add(thread, address, size);
      return &entry.region.bytes[offset];
    }
    throw Fault("the address is outside the memory that the kernel was given");
  }

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };
  struct Entry {
    Region region;
    /// Which block has used each byte. That is slow to record, so it is null unless several arguments point
    /// into the region.
    std::unique_ptr<std::uint32_t[], Free> users{};  // NOLINT(modernize-avoid-c-arrays)
  };

  static void note_use(std::span<std::uint32_t> users, const Thread& thread, Access access);

  std::vector<Entry> entries_;
  TrafficCounter* counter_;
};

}  // namespace ptx
