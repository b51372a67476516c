// The host's side of "generators/shared/teams.h".
#pragma once

#include <optional>

#include "runtime/gpu/launch/tables.h"

namespace raglan::gpu {

/// Rows in the context's workspace.
struct ScratchRows {
  ScratchRows(const Context& context, DType dtype, std::int64_t count, std::int64_t width)
      : memory(context, count * width * size_of(dtype)), rows{memory.data(), dtype, count, width} {}

  Scratch<std::byte> memory;
  Rows rows;
};

/// The launches that reduce each sequence of a level to one row. A long sequence is cut into blocks, whose
/// results are rows of a scratch tensor. Those are a sequence again, 256 times shorter, and so on.
class Teams {
 public:
  struct Pass {
    std::span<const std::int32_t> table;  ///< Four numbers for each segment.
    std::int32_t short_sequences;         ///< How many sequences to look through for short ones.
    bool from_blocks, to_blocks;

    [[nodiscard]] Buffer segments() const {
      return Buffer::rows_of(table.data(), {4, 1}, {std::ssize(table) / 4, 4});
    }
  };

  Teams(const Context& context, const LodLevel& level);

  static std::shared_ptr<const Teams> of(const Context& context, const LodLevel& level) {
    return kept<Teams>(level.device_plans, {}, context, level);
  }

  /// The rows of the scratch tensor.
  [[nodiscard]] std::int64_t blocks() const { return blocks_; }

  /// Calls `launch(pass, panel)` for each pass in turn, on columns few enough to be rounded up in 32 bits.
  void run(std::int64_t width, const auto& launch) const {
    constexpr std::int64_t most = std::int64_t{1} << 30;
    for (std::int64_t first = 0; first < width; first += most) {
      for (const Pass& pass : passes_) launch(pass, Panel{first, std::min(most, width - first)});
    }
  }

 private:
  std::int32_t blocks_ = 0;
  std::vector<Pass> passes_;
  std::optional<Table> table_;
};

}  // namespace raglan::gpu
