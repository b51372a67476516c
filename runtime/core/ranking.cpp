#include "runtime/core/ranking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "runtime/core/lod_levels.h"

namespace raglan {
// A stable radix sort, keyed by how much shorter each entry is than the longest. Lengths below 512, which are
// typical of text, need one pass.
void sort_longest_first(const LodLevel& level, std::span<std::int64_t> order, std::span<std::int64_t> spare) {
  constexpr int digit_bits = 9;
  const int passes =
      (std::bit_width(static_cast<std::uint64_t>(level.longest)) + digit_bits - 1) / digit_bits;
  if (passes % 2 == 1) std::swap(order, spare);
  std::iota(order.begin(), order.end(), 0);
  for (int shift = 0; shift < passes * digit_bits; shift += digit_bits) {
    constexpr int digits = 1 << digit_bits;
    const auto digit = [&](std::int64_t entry) {
      return ((level.longest - level.length(entry)) >> shift) % digits;
    };
    std::array<std::int64_t, digits> next{};
    for (const std::int64_t entry : order) ++next[digit(entry)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::int64_t{0});
    for (const std::int64_t entry : order) spare[next[digit(entry)]++] = entry;
    std::swap(order, spare);
  }
}

RankTable Ranking::of(const Lod& lod, int level) {
  const LodLevel& ranked = level_of(lod, level);
  auto ranking = std::make_shared<Ranking>();
  ranking->indices.resize(ranked.entries());
  std::vector<std::int64_t> spare(ranked.entries());
  sort_longest_first(ranked, ranking->indices, spare);
  ranking->lengths.reserve(ranking->indices.size());
  for (const std::int64_t entry : ranking->indices) ranking->lengths.push_back(ranked.length(entry));

  RankTable table;
  table.lod_ = outer_levels(lod, level + 1);
  table.ranking_ = std::move(ranking);
  return table;
}

std::span<const std::int64_t> RankTable::indices() const noexcept {
  return ranking_ ? ranking_->indices : std::span<const std::int64_t>();
}

std::span<const std::int64_t> RankTable::lengths() const noexcept {
  return ranking_ ? ranking_->lengths : std::span<const std::int64_t>();
}

std::int64_t RankTable::longest() const noexcept { return size() == 0 ? 0 : lengths().front(); }

std::int64_t RankTable::longer_than(std::int64_t step) const noexcept {
  const std::span<const std::int64_t> all = lengths();
  return std::ranges::partition_point(all, [step](std::int64_t length) { return length > step; }) -
         all.begin();
}

}  // namespace raglan
