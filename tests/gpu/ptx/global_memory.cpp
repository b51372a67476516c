#include "tests/gpu/ptx/global_memory.h"

#include <algorithm>

namespace ptx {

GlobalMemory::GlobalMemory(std::span<const Region> regions, TrafficCounter* counter) : counter_(counter) {
  for (const Region& region : regions) {
    const auto same =
        std::ranges::find(entries_, region.address, [](const Entry& entry) { return entry.region.address; });
    if (same == entries_.end()) {
      entries_.push_back({region});
    } else if (!same->users) {
      // `calloc` does not touch the pages of a large block.
      same->users.reset(static_cast<std::uint32_t*>(std::calloc(region.bytes.size(), sizeof(std::uint32_t))));
      if (!same->users) throw std::bad_alloc();
    }
  }
}

// Nothing orders the blocks of a launch, so it is a race if one stores a byte that another uses.
void GlobalMemory::note_use(std::span<std::uint32_t> users, const Thread& thread, Access access) {
  constexpr std::uint32_t unused = 0;
  constexpr std::uint32_t stored_bit = 1;
  constexpr std::uint32_t several_blocks = 2;
  const std::uint32_t this_block = 2 * thread.block + 4;
  for (std::uint32_t& user : users) {
    const std::uint32_t stored = access == Access::store ? stored_bit : user & stored_bit;
    const bool is_own = user == unused || (user & ~stored_bit) == this_block;
    if (!is_own && stored != 0) throw Fault("one block stores bytes that another block uses");
    user = is_own ? this_block | stored : several_blocks;
  }
}

}  // namespace ptx
