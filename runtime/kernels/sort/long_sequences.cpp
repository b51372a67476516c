#include "runtime/kernels/sort/long_sequences.h"

#include <array>
#include <bit>
#include <numeric>
#include <tuple>

#include "generators/kernels/sort/constants.h"
#include "kernels/least_keys.h"
#include "runtime/dispatch/rows.h"
#include "runtime/kernels/sort/counting_sort.h"

namespace raglan::sort {
namespace {

/// Writes the `count` smallest keys to `chosen`, with the largest of them last.
///
/// Each of them is in one of the `count` groups with the smallest minima, because any other group has that
/// many smaller keys outside it. The same function chooses those groups, and the cost does not depend on the
/// keys' order.
template <class Key>
void select_smallest(Threads threads, std::span<const Key> keys, std::int64_t count, Key* minima,
                     Entry<Key>* chosen, Entry<Key>* spare) {
  const std::int64_t groups = std::ssize(keys) / keys_per_group;
  Entry<Key>* end = chosen;
  Key bound = std::numeric_limits<Key>::max();
  const auto consider = [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t at = first; at < last; ++at) {
      *end = {keys[at], static_cast<std::int32_t>(at)};
      end += keys[at] <= bound ? 1 : 0;
    }
  };
  if (groups < count) {
    consider(0, std::ssize(keys));
  } else {
    const auto least = kernels::least_keys(dtype_of<Key>);
    const std::span<const Key> all_minima(minima, groups);
    threads.split(
        groups, grain_of(least.task_bytes(), keys_per_group * sizeof(Key)),
        [&](std::int64_t first, std::int64_t last, int /*worker*/) {
          least({.keys = Rows::of(keys).slice(first * keys_per_group, last * keys_per_group).column(),
                 .out = Rows::of(all_minima).slice(first, last).column()});
        });
    select_smallest(threads, all_minima, count, minima + groups, spare, chosen);
    bound = spare[count - 1].key;
    for (const Entry<Key>& group : std::span(spare, count)) {
      consider(group.position * keys_per_group, (group.position + 1) * keys_per_group);
    }
    consider(groups * keys_per_group, std::ssize(keys));
  }
  std::nth_element(chosen, chosen + count - 1, end);
}

}  // namespace

template <class Key>
KeyRange<Key> KeyRange<Key>::of(Threads threads, std::span<const Key> keys) {
  constexpr std::int64_t grain = 1 << 16;
  std::array<KeyRange, Threads::max_workers> all;
  const std::span ranges = std::span(all).first(threads.workers(std::ssize(keys), grain));
  std::ranges::fill(ranges, KeyRange{keys[0], keys[0], 0});
  const auto joined = [](KeyRange a, KeyRange b) {
    return KeyRange{std::min(a.least, b.least), std::max(a.greatest, b.greatest), a.varying | b.varying};
  };
  threads.split(std::ssize(keys), grain, [&](std::int64_t begin, std::int64_t end, int worker) {
    KeyRange range = ranges[worker];
    for (const Key key : subrange(keys, begin, end)) {
      range = joined(range, {key, key, static_cast<Bits>(key ^ keys[0])});
    }
    ranges[worker] = range;
  });
  return std::accumulate(ranges.begin(), ranges.end(), ranges[0], joined);
}

// The digits are taken from the least significant up, and only from the bits in which the keys differ.
template <class Key>
void radix_sort(Threads threads, std::span<const Key> keys, Entry<Key>* entries, std::int32_t* counters,
                std::int32_t* order) {
  const std::int64_t count = std::ssize(keys);
  const auto range = KeyRange<Key>::of(threads, keys);
  const int low_bit = range.varying == 0 ? 0 : std::countr_zero(range.varying);
  const int bits = std::max(static_cast<int>(std::bit_width(range.above_least(range.greatest))) - low_bit, 1);
  // A short sequence would spend more time on the counters than on its keys.
  const int widest = std::clamp(static_cast<int>(std::bit_width(keys.size())) - 2, 8, max_digit_bits);
  const int passes = (bits + widest - 1) / widest;
  const int digit_bits = (bits + passes - 1) / passes;
  const int buckets = 1 << digit_bits;
  const CountingSort sort{threads, count, buckets, CountingSort::parts_for(threads, count, buckets),
                          counters};

  Entry<Key>* from = entries;
  Entry<Key>* to = entries + count;
  for (int pass = 0; pass < passes; ++pass, std::swap(from, to)) {
    const auto sort_by_digit = [&](const auto& read) {
      const auto digit = [=, shift = low_bit + pass * digit_bits](std::int32_t item) {
        return (range.above_least(read(item).key) >> shift) & (buckets - 1);
      };
      std::ignore = sort.histogram(digit);
      if (pass + 1 < passes) {
        sort.scatter(digit, to, read);
      } else {
        sort.scatter(digit, order, [=](std::int32_t item) { return read(item).position; });
      }
    };
    pass == 0 ? sort_by_digit([=](std::int32_t item) { return Entry<Key>{keys[item], item}; })
              : sort_by_digit([=](std::int32_t item) { return from[item]; });
  }
}

std::int64_t candidates_for(std::int64_t count) { return (count + 1) * keys_per_group; }

template <class Key>
void partial_argsort(Threads threads, std::span<const Key> keys, std::int64_t count, Key* minima,
                     Entry<Key>* entries, std::int32_t* order) {
  select_smallest(threads, keys, count, minima, entries, entries + candidates_for(count));
  std::sort(entries, entries + count);
  std::ranges::transform(entries, entries + count, order, &Entry<Key>::position);
}

template struct KeyRange<std::int32_t>;
template struct KeyRange<std::int64_t>;
template decltype(radix_sort<std::int32_t>) radix_sort<std::int32_t>;
template decltype(radix_sort<std::int64_t>) radix_sort<std::int64_t>;
template decltype(partial_argsort<std::int32_t>) partial_argsort<std::int32_t>;
template decltype(partial_argsort<std::int64_t>) partial_argsort<std::int64_t>;

}  // namespace raglan::sort
