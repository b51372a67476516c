#include "runtime/kernels/segment_reduce/gpu_passes.h"

#include <algorithm>

#include "generators/kernels/segment_reduce/gpu_constants.h"

namespace raglan::gpu {
namespace {

/// Flattens the segments and appends a dummy segment, because the kernels read one past the end.
Numbers padded(const Segments& segments) {
  Numbers numbers;
  for (const auto& [begin, end, target, length] : segments) {
    numbers.insert(numbers.end(), {begin, end, target, length});
  }
  numbers.resize(numbers.size() + 4);
  return numbers;
}

}  // namespace

Segments long_sequences(std::span<const std::int32_t> offsets) {
  Segments found;
  for (std::int32_t s = 0; s + 1 < std::ssize(offsets); ++s) {
    const std::int32_t length = offsets[s + 1] - offsets[s];
    if (length > rows_per_thread) found.push_back({offsets[s], offsets[s + 1], s, length});
  }
  return found;
}

void add_blocks(Segments& blocks, const Segment& sequence) {
  for (std::int32_t row = sequence.begin; row < sequence.end; row = blocks.back().end) {
    blocks.push_back(
        {row, row + std::min(gpu_block_rows, sequence.end - row), sequence.target, sequence.length});
  }
}

SegmentTable::SegmentTable(const Context& context, const Segments& segments)
    : table_(context, padded(segments)) {}

Segments GroupPasses::plan(Segments pending) {
  const auto fits = [](const Segment& sequence) { return sequence.end - sequence.begin <= gpu_block_rows; };
  Segments all;
  for (bool from_blocks = false; !from_blocks || !pending.empty(); from_blocks = true) {
    const std::int64_t begin = std::ssize(all);
    std::ranges::copy_if(pending, std::back_inserter(all), fits);
    std::erase_if(pending, fits);
    const std::int64_t middle = std::ssize(all);
    for (Segment& sequence : pending) {
      const std::size_t first = all.size();
      add_blocks(all, sequence);
      sequence.begin = blocks_;
      for (Segment& block : std::span(all).subspan(first)) block.target = blocks_++;
      sequence.end = blocks_;
    }
    passes_.push_back({begin, middle, from_blocks, false});
    passes_.push_back({middle, std::ssize(all), from_blocks, true});
  }
  return all;
}

}  // namespace raglan::gpu
