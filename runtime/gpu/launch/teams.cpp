#include "runtime/gpu/launch/teams.h"

#include <utility>

#include "runtime/launch/constants.h"

namespace raglan::gpu {
namespace {

struct Segment {
  std::int32_t begin, end, target, length;
};

}  // namespace

Teams::Teams(const Context& context, const LodLevel& level) {
  std::vector<Segment> pending;
  for (std::int32_t s = 0; level.longest > strand_rows && s < level.entries(); ++s) {
    const std::int32_t begin = level.offsets32[s];
    const std::int32_t end = level.offsets32[s + 1];
    if (end - begin > strand_rows) pending.push_back({begin, end, s, end - begin});
  }
  auto short_sequences =
      static_cast<std::int32_t>(std::ssize(pending) < level.entries() ? level.entries() : 0);

  Numbers numbers;
  std::vector<std::size_t> ends;
  const auto add = [&](const Segment& segment) {
    numbers.insert(numbers.end(), {segment.begin, segment.end, segment.target, segment.length});
  };
  const auto close_pass = [&](bool from_blocks, bool to_blocks) {
    if (numbers.size() == (ends.empty() ? 0 : ends.back()) && short_sequences == 0) return;
    ends.push_back(numbers.size());
    passes_.push_back({{}, std::exchange(short_sequences, 0), from_blocks, to_blocks});
  };
  const auto fits = [](const Segment& sequence) { return sequence.end - sequence.begin <= block_rows; };

  for (bool from_blocks = false; !from_blocks || !pending.empty(); from_blocks = true) {
    for (const Segment& sequence : pending) {
      if (fits(sequence)) add(sequence);
    }
    close_pass(from_blocks, false);
    std::erase_if(pending, fits);
    for (Segment& sequence : pending) {
      const std::int32_t first_block = blocks_;
      for (std::int32_t row = sequence.begin; row < sequence.end;) {
        const std::int32_t rows = std::min(block_rows, sequence.end - row);
        add({row, row + rows, blocks_++, rows});
        row += rows;
      }
      sequence = {first_block, blocks_, sequence.target, sequence.length};
    }
    close_pass(from_blocks, true);
  }

  add({});  // The kernel reads one more.
  const std::span<const std::int32_t> all = table_.emplace(context, numbers).span();
  for (std::size_t i = 0; i < passes_.size(); ++i)
    passes_[i].table = all.first(ends[i]).subspan(i == 0 ? 0 : ends[i - 1]);
}

}  // namespace raglan::gpu
