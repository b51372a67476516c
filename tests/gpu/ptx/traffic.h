#pragma once

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "tests/gpu/ptx/thread.h"

namespace ptx {

/// The loads and stores of global memory by some kernels, with no cache assumed.
struct Traffic {
  /// The bytes that the warps' instructions name. A byte that several threads of a warp share counts once.
  std::int64_t used_bytes = 0;
  /// The bytes in the 32-byte sectors that those instructions touch. It is larger if they are not coalesced.
  std::int64_t moved_bytes = 0;
};

/// Threads are interpreted one at a time, so this reconstructs the warps: the accesses that their threads
/// make the nth time that they run an instruction count as one request.
class TrafficCounter {
 public:
  explicit TrafficCounter(Traffic& total) : total_(total) {}

  void add(const Thread& thread, Bits address, Bits size) {
    const int turn = turns_[thread.next << 10 | thread.index_in_block]++;
    accesses_.push_back({{thread.index_in_block / warp_size, thread.next, turn}, address, size});
  }

  void finish_block() {
    std::ranges::sort(accesses_, {},
                      [](const Entry& entry) { return std::tie(entry.request, entry.address); });
    for (const Entry* last = nullptr; const Entry& entry : accesses_) {
      const bool is_new = last == nullptr || last->request != entry.request;
      if (is_new || last->address != entry.address) total_.used_bytes += entry.size;
      if (is_new || last->address / sector_bytes != entry.address / sector_bytes) {
        total_.moved_bytes += sector_bytes;
      }
      last = &entry;
    }
    accesses_.clear();
    turns_.clear();
  }

 private:
  static constexpr int warp_size = 32, sector_bytes = 32;

  struct Entry {
    std::tuple<std::uint32_t, std::size_t, int> request;  ///< The warp, the instruction and the turn.
    Bits address, size;
  };

  Traffic& total_;
  std::vector<Entry> accesses_;
  std::unordered_map<std::size_t, int> turns_;
};

}  // namespace ptx
