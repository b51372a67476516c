// This is C++ because a Halide update stores to one place, and a counting sort must store a row and advance
// its counter in the same step.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/dispatch/parallel.h"

namespace raglan {

/// A stable counting sort of `count` items into `buckets`. Each of the `parts` of the items has its own
/// counters, so the threads share nothing.
struct CountingSort {
  /// Each part needs enough items to repay clearing and scanning its histogram.
  static int parts_for(Threads threads, std::int64_t count, std::int64_t buckets) {
    return threads.workers(count, std::max<std::int64_t>(1 << 15, 2 * buckets));
  }

  /// Counts the items, and returns the place where each bucket starts. That is valid until `scatter` is
  /// called.
  [[nodiscard]] std::span<const std::int32_t> histogram(const auto& bucket_of) const {
    std::fill_n(counters, parts * buckets, 0);
    for_each_item([=](auto* own, std::int32_t item) { ++own[bucket_of(item)]; });
    std::int32_t total = 0;
    for (std::int64_t bucket = 0; bucket < buckets; ++bucket) {
      for (std::int64_t at = bucket; at < parts * buckets; at += buckets) {
        total += std::exchange(counters[at], total);
      }
    }
    return {counters, static_cast<std::size_t>(buckets)};
  }

  /// Writes `value_of(item)` to each item's place in `out`. It may be called once after `histogram`.
  void scatter(const auto& bucket_of, auto* out, const auto& value_of) const {
    for_each_item([=](auto* own, std::int32_t item) { out[own[bucket_of(item)]++] = value_of(item); });
  }

  Threads threads;
  std::int64_t count, buckets;
  int parts;
  std::int32_t* counters;  ///< `parts * buckets` of them.

 private:
  void for_each_item(const auto& visit) const {
    threads.split(parts, 1, [&](std::int64_t first, std::int64_t last, int /*worker*/) {
      // With its own copy, the compiler can see that no store changes what the function has captured.
      const auto copy = visit;
      for (std::int64_t part = first; part < last; ++part) {
        std::int32_t* const own = counters + part * buckets;
        const auto end = static_cast<std::int32_t>(count * (part + 1) / parts);
        for (auto item = static_cast<std::int32_t>(count * part / parts); item < end; ++item) copy(own, item);
      }
    });
  }
};

}  // namespace raglan
