// Plans the launches of the GPU kernels that are built on
// "generators/kernels/segment_reduce/thread_groups.h".
#pragma once

#include "runtime/device/tables.h"
#include "runtime/dispatch/launch.h"

namespace raglan::gpu {

struct Segment {
  std::int32_t begin, end;
  std::int32_t target;  ///< The output row that receives the segment's result.
  std::int32_t length;  ///< The length of the whole sequence that the segment belongs to.
};
using Segments = std::vector<Segment>;

/// Returns the sequences that are too long for one thread. The target of each is its sequence index.
Segments long_sequences(std::span<const std::int32_t> offsets);
/// Splits `sequence` into blocks, which keep its target, and appends them to `blocks`.
void add_blocks(Segments& blocks, const Segment& sequence);

/// Segments on the device.
class SegmentTable {
 public:
  SegmentTable(const Context& context, const Segments& segments);

  [[nodiscard]] Buffer buffer(std::int64_t begin, std::int64_t end) const {
    return Buffer::rows_of(table_.span().data() + begin * fields, {fields, 1}, {end - begin, fields});
  }
  [[nodiscard]] Buffer buffer() const { return buffer(0, std::ssize(table_.span()) / fields - 1); }

 private:
  static constexpr std::int64_t fields = 4;
  Table table_;
};

/// The launches that reduce each sequence to one row. A sequence of more than `gpu_block_rows` rows is split
/// into blocks, whose partial results are rows of a scratch tensor. Those rows form a sequence that is 256
/// times shorter, which is reduced in the same way.
class GroupPasses {
 public:
  struct Pass {
    std::int64_t begin, end;  ///< The pass's range of segments in the table.
    bool from_blocks, to_blocks;

    /// The first pass can also reduce the short sequences. A pass with no work launches nothing.
    [[nodiscard]] bool is_first() const { return !from_blocks && !to_blocks; }
  };

  GroupPasses(const Context& context, Segments sequences) : table_(context, plan(std::move(sequences))) {}

  /// The number of rows that the scratch tensor needs.
  [[nodiscard]] std::int64_t blocks() const { return blocks_; }

  /// Calls `launch(pass, segments, panel)` for each pass in turn.
  void run(std::int64_t width, const auto& launch) const {
    for_each_panel(width, [&](Panel panel) {
      for (const Pass& pass : passes_) launch(pass, table_.buffer(pass.begin, pass.end), panel);
    });
  }

 private:
  Segments plan(Segments pending);

  std::int32_t blocks_ = 0;
  std::vector<Pass> passes_;
  SegmentTable table_;
};

/// The tables that a reduction derives from a LoD level. They are cached with the LoD.
struct ReductionPlan {
  ReductionPlan(const Context& context, const LodLevel& level)
      : ReductionPlan(context, level, long_sequences(level.offsets32)) {}
  ReductionPlan(const Context& context, const LodLevel& level, const Segments& long_segments)
      : offsets(LodTable::of_offsets(context, level)),
        passes(context, long_segments),
        sequences_to_scan(
            static_cast<std::int32_t>(std::ssize(long_segments) < level.entries() ? level.entries() : 0)) {}

  LodTable offsets;
  GroupPasses passes;
  std::int32_t
      sequences_to_scan;  ///< How many sequences the kernel scans for short ones, or 0 if all are long.
};

}  // namespace raglan::gpu
