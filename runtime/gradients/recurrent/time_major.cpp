#include "runtime/gradients/recurrent/time_major.h"

#include "runtime/core/longest_first.h"

namespace raglan::gradients {

TimeMajor::TimeMajor(const Context& context, const LodLevel& level) : batch(level.entries()) {
  if (batch + level.offsets.back() > max_extent) {
    refuse(StatusCode::too_large, "x has {} rows in {} sequences, but the limit is {} of both together",
           level.offsets.back(), batch, max_extent);
  }
  const LongestFirst ranked(context, level);
  starts = offsets_from(level.longest, [&](std::int64_t t) { return ranked.longer_than(t); });

  using Table = std::vector<std::int32_t>;
  Table ranks(batch);
  Table finals(batch);
  Table previous(rows());
  std::array<Table, 2> sources{Table(rows()), Table(rows())};
  std::array<Table, 2> places = sources;
  for (std::int32_t rank = 0; rank < batch; ++rank) {
    const std::int32_t sequence = ranked.sequence(rank);
    const std::int32_t begin = level.offsets32[sequence];
    const std::int32_t end = level.offsets32[sequence + 1];
    std::int32_t state = rank;
    for (std::int32_t t = 0; t < end - begin; ++t) {
      const auto row = static_cast<std::int32_t>(starts[t] + rank);
      previous[row] = std::exchange(state, static_cast<std::int32_t>(batch + row));
      places[0][sources[0][row] = begin + t] = row;
      places[1][sources[1][row] = end - 1 - t] = row;
    }
    ranks[sequence] = rank;
    finals[sequence] = state;
  }
  sequence_of_rank = on_device(context, ranked.sequences());
  rank_of_sequence = on_device(context, ranks);
  final_state = on_device(context, finals);
  previous_state = on_device(context, previous);
  batch_row = {on_device(context, sources[0]), on_device(context, sources[1])};
  time_major_row = {on_device(context, places[0]), on_device(context, places[1])};
}

}  // namespace raglan::gradients
