// The host's side of "generators/kernels/segment_reduce/thread_groups.h".
#pragma once

#include "runtime/device/tables.h"
#include "runtime/dispatch/launch.h"

namespace raglan::gpu {

struct Segment {
  std::int32_t begin, end;
  std::int32_t target;  ///< The row of its result.
  std::int32_t length;  ///< Of its whole sequence.
};
using Segments = std::vector<Segment>;

/// The sequences that are too long for one thread. Each one's target is its number.
Segments long_sequences(std::span<const std::int32_t> offsets);
/// Adds a sequence's blocks, with its target.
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

/// The launches that reduce sequences to a row each. One that is longer than a block is cut into blocks,
/// whose results are rows of a scratch tensor. Those are a sequence again, 256 times shorter, and so on.
class GroupPasses {
 public:
  struct Pass {
    std::int64_t begin, end;  ///< In the table.
    bool from_blocks, to_blocks;

    /// Short sequences can go with this one. A pass that has nothing to do is no launch.
    [[nodiscard]] bool is_first() const { return !from_blocks && !to_blocks; }
  };

  GroupPasses(const Context& context, Segments sequences) : table_(context, plan(std::move(sequences))) {}

  /// The rows of the scratch tensor.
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

/// What a reduction needs to know of a LoD. It is cached with the LoD.
struct ReductionPlan {
  ReductionPlan(const Context& context, const LodLevel& level)
      : ReductionPlan(context, level, long_sequences(level.offsets32)) {}
  ReductionPlan(const Context& context, const LodLevel& level, const Segments& long_ones)
      : offsets(context, level),
        passes(context, long_ones),
        searched(static_cast<std::int32_t>(std::ssize(long_ones) < level.entries() ? level.entries() : 0)) {}

  KernelOffsets offsets;
  GroupPasses passes;
  std::int32_t searched;  ///< For short sequences.
};

}  // namespace raglan::gpu
