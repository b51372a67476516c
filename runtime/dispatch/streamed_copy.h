// For results that are too large to stay in cache. An ordinary store first reads its cache line, and when
// rows jump about, that read is not foreseen and halves the speed. A non-temporal store needs none. Halide 21
// cannot emit one, so this is the one piece of data movement that is not a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/dispatch/host_knobs.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Copies whole words of 4 bytes. Other threads see them after `publish_streamed`.
void stream(const std::byte* from, std::byte* to, std::int64_t bytes);
void publish_streamed();

/// One thread's queue of copies, in batches of pieces: one is filled while the one before is prefetched, and
/// the one before that is copied.
class StreamedCopy {
 public:
#ifdef __SSE2__
  static constexpr bool available = true;
#else
  static constexpr bool available = false;
#endif

  /// Whether to fill `to` in this way, given how many separate stretches it comes from.
  static bool suits(const HostKnobs& knobs, Rows to, std::int64_t stretches);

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
