#include "runtime/dispatch/streamed_copy.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstring>
#include <utility>

namespace raglan {
namespace {

constexpr std::int64_t min_run_bytes = 192;
constexpr std::int64_t piece_bytes = 256;
constexpr std::int64_t line_bytes = 64;
constexpr std::int64_t word_bytes = 4;

}  // namespace

#ifdef __SSE2__

// The unaligned ends are stored as 4-byte words. The CPU's write combining merges them with the neighbouring
// pieces into whole cache lines.
void copy_nontemporal(const std::byte* from, std::byte* to, std::int64_t bytes) {
  constexpr std::int64_t vector_bytes = sizeof(__m128i);
  const auto put_word = [&](std::int64_t at) {
    int word = 0;
    std::memcpy(&word, from + at, word_bytes);
    _mm_stream_si32(reinterpret_cast<int*>(to + at), word);
  };
  const auto put_vector = [&](std::int64_t at) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  };
  std::int64_t at = 0;
  for (; at < bytes && reinterpret_cast<std::uintptr_t>(to + at) % vector_bytes != 0; at += word_bytes) {
    put_word(at);
  }
  for (; at + line_bytes <= bytes; at += line_bytes) {
#pragma GCC unroll 4
    for (std::int64_t part = 0; part < line_bytes; part += vector_bytes) put_vector(at + part);
  }
  for (; at + vector_bytes <= bytes; at += vector_bytes) put_vector(at);
  for (; at < bytes; at += word_bytes) put_word(at);
}

void store_fence() { _mm_sfence(); }
#else

void copy_nontemporal(const std::byte* from, std::byte* to, std::int64_t bytes) {
  std::memcpy(to, from, bytes);
}
void store_fence() {}
#endif

bool StreamedCopy::is_worthwhile(const HostKnobs& knobs, Rows to, std::int64_t runs) {
  const std::int64_t bytes = to.count * to.row_bytes();
  return available && bytes >= knobs.streamed_bytes() && bytes >= runs * min_run_bytes &&
         to.row_bytes() % word_bytes == 0;
}

StreamedCopy::~StreamedCopy() {
  for (std::size_t left = 3 * batch; left > 0; --left) push({});
  store_fence();
}

void StreamedCopy::add(const std::byte* from, std::byte* to, std::int64_t bytes) {
  // Pieces are split at the destination's cache line boundaries, since a partial line is slow to store.
  std::int64_t done = 0;
  while (bytes - done >= 2 * piece_bytes) {
    const auto size =
        piece_bytes - static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to + done) % line_bytes);
    push({from + done, to + done, size});
    done += size;
  }
  push({from + done, to + done, bytes - done});
}

inline void StreamedCopy::push(Piece piece) {
  // A batch is processed as four interleaved parts, since memory serves several pages at once faster than
  // one.
  constexpr std::size_t places = 4;
  const std::size_t turn = pushed_ % batch;
  const std::size_t next = pushed_ - turn + turn % places * (batch / places) + turn / places;
  queue_[pushed_++ % queue_.size()] = piece;

  constexpr int into_l2 = 2;
  const Piece& upcoming = queue_[(next - batch) % queue_.size()];
  for (std::int64_t at = 0; at < upcoming.bytes; at += line_bytes) {
    __builtin_prefetch(upcoming.from + at, 0, into_l2);
  }
  const Piece& now = queue_[(next - 2 * batch) % queue_.size()];
  copy_nontemporal(now.from, now.to, now.bytes);
}

}  // namespace raglan
