#pragma once

#include <algorithm>

#include "runtime/core/context_internals.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/memory.h"
#include "runtime/core/ranking.h"

namespace raglan {

/// The numbers of a level's sequences, longest first. A sequence's place in this order is its rank, so the
/// sequences that are still running at any time step have the first ranks.
class LongestFirst {
 public:
  LongestFirst(const Context& context, const LodLevel& level)
      : level_(level), sequences_(ContextInternals::host_of(context), level.entries()) {
    const Scratch<std::int64_t> order(ContextInternals::host_of(context), 2 * size());
    sort_longest_first(level, order.span().first(size()), order.span().last(size()));
    std::copy_n(order.data(), size(), sequences_.data());
  }

  [[nodiscard]] std::int64_t size() const { return level_.entries(); }
  [[nodiscard]] std::span<const std::int32_t> sequences() const { return sequences_.span(); }
  [[nodiscard]] std::int32_t sequence(std::int64_t rank) const { return sequences_[rank]; }
  [[nodiscard]] std::int64_t length(std::int64_t rank) const { return level_.length(sequence(rank)); }

  /// How many sequences have more than `rows` rows.
  [[nodiscard]] std::int64_t longer_than(std::int64_t rows) const {
    return std::ranges::partition_point(sequences(),
                                        [&](std::int32_t s) { return level_.length(s) > rows; }) -
           sequences().begin();
  }

 private:
  const LodLevel& level_;
  Scratch<std::int32_t> sequences_;
};

}  // namespace raglan
