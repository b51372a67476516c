// Copies with non-temporal stores, for results that are too large to stay in cache. An ordinary store first
// reads its cache line. When rows are scattered, the hardware cannot prefetch that read, and the speed
// halves. A non-temporal store needs no read. Halide 21 cannot emit such stores, so this is C++.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/dispatch/host_knobs.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Copies a multiple of 4 bytes with non-temporal stores. Other threads see the data after
/// `store_fence`.
void copy_nontemporal(const std::byte* from, std::byte* to, std::int64_t bytes);
void store_fence();

/// One thread's pipeline of copies. Copies are split into pieces and queued in batches: while one batch is
/// filled, the previous batch is prefetched, and the batch before that is copied.
class StreamedCopy {
 public:
#ifdef __SSE2__
  static constexpr bool available = true;
#else
  static constexpr bool available = false;
#endif

  /// Whether non-temporal stores are worthwhile for filling `to` from `runs` separate contiguous runs.
  static bool is_worthwhile(const HostKnobs& knobs, Rows to, std::int64_t runs);

  StreamedCopy() = default;
  StreamedCopy(const StreamedCopy&) = delete;
  StreamedCopy& operator=(const StreamedCopy&) = delete;
  /// Finishes the copies, and makes them visible to other threads.
  ~StreamedCopy();

  void add(const std::byte* from, std::byte* to, std::int64_t bytes);

 private:
  struct Piece {
    const std::byte* from;
    std::byte* to;
    std::int64_t bytes;
  };

  void push(Piece piece);

  static constexpr std::size_t batch = 64;

  std::array<Piece, 4 * batch> queue_{};
  std::size_t pushed_ = 0;
};

}  // namespace raglan
