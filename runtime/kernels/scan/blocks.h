// A short sequence is one block, which a kernel finishes in one pass. A long one is cut into blocks. Their
// results form a much shorter sequence, which is treated in the same way.
#pragma once

#include "generators/kernels/scan/constants.h"
#include "runtime/dispatch/launch.h"

namespace raglan::scan {

/// A list of blocks for a kernel, on the context's device.
struct BlockList {
  std::span<const std::int32_t> begins, ends;
  std::span<const std::int32_t> begins_on_host;

  /// Covers the list with calls of `body(begins, ends, first, last)`. The blocks are parts of `rows`.
  void run(const Context& context, Rows rows, std::int64_t task_bytes, const auto& body) const {
    const std::int64_t count = std::ssize(begins);
    // The cost also counts the short sequences between blocks, which affects only the load balance.
    const auto cost_before = [&](std::int64_t block) {
      return (block < count ? begins_on_host[block] : rows.count) + block;
    };
    threads_of(context).split_by_cost(
        count, cost_before, grain_of(task_bytes, rows.row_bytes()),
        [&](std::int64_t start, std::int64_t stop, int /*worker*/) {
          // A GPU may have a thread for each element of each block.
          const std::int64_t threads_each = rows.width * scan_block_rows(true);
          for_each_chunk(
              {nullptr, rows.dtype, stop - start, threads_each}, [&](std::int64_t first, std::int64_t last) {
                body(Buffer(subrange(begins, start + first, start + last)),
                     Buffer(subrange(ends, start + first, start + last)), start + first, start + last);
              });
        });
  }
};

/// Sequences, each as one block. A kernel treats one that is too long for a block as empty.
class WholeSequences {
 public:
  WholeSequences(const Context& context, const LodLevel& level)
      : level(level),
        offsets(level.offsets32),
        longest(level.longest),
        table_(LodTable::of_offsets(context, level)) {}
  /// `offsets` were derived from `level`, which caches their copy on a GPU.
  WholeSequences(const Context& context, const LodLevel& level, std::span<const std::int32_t> offsets,
                 std::int64_t longest)
      : level(level), offsets(offsets), longest(longest), table_(context, offsets, level) {}

  [[nodiscard]] std::int64_t count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] BlockList list() const {
    return {table_.span().first(count()), table_.span().subspan(1), offsets};
  }

  const LodLevel& level;
  std::span<const std::int32_t> offsets;
  std::int64_t longest;

 private:
  LodTable table_;
};

/// The sequences that have at least `shortest` rows, cut into blocks of `block_rows`.
class Blocks {
 public:
  Blocks(const Context& context, const WholeSequences& whole, int block_rows, int shortest)
      : host_(cut(whole.offsets, block_rows, shortest)),
        begins_(context, host_.begins, whole.level),
        ends_(context, host_.ends, whole.level),
        by_sequence_(context, whole.level, host_.offsets, ceil_div(whole.longest, block_rows)) {}
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;

  [[nodiscard]] std::int64_t count() const { return std::ssize(host_.begins); }
  [[nodiscard]] BlockList list() const { return {begins_.span(), ends_.span(), host_.begins}; }
  /// The sequences that were cut, each with its blocks as rows.
  [[nodiscard]] const WholeSequences& by_sequence() const { return by_sequence_; }
  /// The number that each of those sequences has in the batch, on the host.
  [[nodiscard]] std::span<const std::int32_t> sequence_numbers() const { return host_.sequences; }

 private:
  struct Tables {
    std::vector<std::int32_t> begins{}, ends{}, offsets{0}, sequences{};
  };

  static Tables cut(std::span<const std::int32_t> offsets, int block_rows, int shortest) {
    Tables tables;
    for (std::int32_t s = 0; s + 1 < std::ssize(offsets); ++s) {
      const std::int32_t end = offsets[s + 1];
      if (end - offsets[s] < shortest) continue;
      for (std::int32_t row = offsets[s]; row < end; row = tables.ends.back()) {
        tables.begins.push_back(row);
        tables.ends.push_back(row + std::min(block_rows, end - row));
      }
      tables.offsets.push_back(static_cast<std::int32_t>(tables.begins.size()));
      tables.sequences.push_back(s);
    }
    return tables;
  }

  Tables host_;
  LodTable begins_, ends_;
  WholeSequences by_sequence_;
};

}  // namespace raglan::scan
