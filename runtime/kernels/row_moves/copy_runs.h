#pragma once

#include <optional>

#include "runtime/core/context_internals.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/memory.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Copies runs of consecutive rows between a tensor in which the runs are scattered and a tensor in which
/// they are contiguous.
class Runs {
 public:
  /// If the runs depend only on LoDs, `built_from` should be one of their levels. A GPU then caches the runs
  /// on it.
  Runs(const Context& context, std::int64_t capacity, const LodLevel* built_from = nullptr)
      : Runs(context, ContextInternals::host_of(context), capacity, built_from) {}

  void clear() {
    count_ = rows_ = 0;
    row_numbers_.reset();
  }

  /// Adds rows `begin..end-1` of the scattered tensor as the next run.
  void add(std::int64_t begin, std::int64_t end) {
    starts_[count_] = static_cast<std::int32_t>(begin);
    offsets_[count_ + 1] = static_cast<std::int32_t>(rows_ += end - begin);
    count_ += end > begin ? 1 : 0;
  }

  /// Allocates all the memory that a copy needs, after the last run has been added. An operator that writes
  /// in several steps calls this before the first step, so that running out of memory leaves nothing half
  /// written.
  void prepare();
  void gather(Rows scattered, Rows contiguous);
  void scatter(Rows contiguous, Rows scattered);
  /// Fills each run with the first rows of `pattern`, which is at least as long as the longest run. CPU only.
  void fill(Rows pattern, Rows scattered) const;

 private:
  using Table = Scratch<std::int32_t>;

  Runs(const Context& context, const Context& host, std::int64_t capacity, const LodLevel* built_from)
      : context_(context), built_from_(built_from), starts_(host, capacity), offsets_(host, capacity + 1) {
    offsets_[0] = 0;
  }

  /// Whether to gather or scatter single rows by index, rather than copy whole runs. A GPU always does.
  [[nodiscard]] bool moves_single_rows() const { return is_gpu(context_) || rows_ == count_; }
  [[nodiscard]] std::span<const std::int32_t> row_numbers();
  void copy(Rows from, const Table& sources, Rows to, const Table& targets) const;

  void copy_part(Rows from, const Table& sources, Rows to, const Table& targets, std::int64_t begin,
                 std::int64_t end) const;
  [[nodiscard]] std::span<const std::int32_t> positions() const { return offsets_.span().first(count_ + 1); }
  [[nodiscard]] std::int64_t run_of(std::int64_t row) const;

  const Context& context_;
  const LodLevel* built_from_;
  Table starts_;
  Table offsets_;
  std::int64_t count_ = 0, rows_ = 0;
  std::optional<Table> row_numbers_;  ///< Only on a GPU, after `prepare`.
};

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

/// Run `i` is rows `bounds[i]..bounds[i + 1]-1` of one tensor, and begins at row `starts[i]` of another. For
/// each row of the first tensor, this writes its row number in the second. All three arrays are on the GPU.
[[gnu::weak]] void locate_runs(const Context& context, std::span<const std::int32_t> bounds,
                               std::span<const std::int32_t> starts, std::span<std::int32_t> row_indices);

}  // namespace raglan::gpu
