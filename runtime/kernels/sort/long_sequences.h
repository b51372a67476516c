// Orders the keys of one long sequence on the CPU. `Key` is `std::int32_t` or `std::int64_t`.
#pragma once

#include <compare>
#include <span>
#include <type_traits>

#include "runtime/dispatch/parallel.h"

namespace raglan::sort {

template <class Key>
struct Entry {
  Key key;
  std::int32_t position;

  auto operator<=>(const Entry&) const = default;
};

template <class Key>
struct KeyRange {
  using Bits = std::make_unsigned_t<Key>;

  /// `keys` is not empty.
  static KeyRange of(Threads threads, std::span<const Key> keys);

  [[nodiscard]] Bits above_least(Key key) const { return static_cast<Bits>(key) - static_cast<Bits>(least); }

  Key least, greatest;
  Bits varying;  ///< The bits that are not the same in every key.
};

/// A pass of the radix sort takes at most this many bits, so that its counters stay in L1.
inline constexpr int max_digit_bits = 11;

/// Writes the positions of all the keys to `order`, in their sorted order. `entries` has two for each key,
/// and `counters` has 2^`max_digit_bits` for each thread.
template <class Key>
void radix_sort(Threads threads, std::span<const Key> keys, Entry<Key>* entries, std::int32_t* counters,
                std::int32_t* order);

/// Writes the positions of only the `count` smallest keys, in time that is linear in the number of keys.
/// `minima` has room for an eighth of the keys, and `entries` for twice `candidates_for(count)`.
template <class Key>
void partial_argsort(Threads threads, std::span<const Key> keys, std::int64_t count, Key* minima,
                     Entry<Key>* entries, std::int32_t* order);
/// `partial_argsort` prunes a sequence to fewer than this many keys. A shorter one is better sorted whole.
std::int64_t candidates_for(std::int64_t count);

}  // namespace raglan::sort
