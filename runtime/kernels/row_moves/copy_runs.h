#pragma once

#include <optional>

#include "runtime/core/context_internals.h"
#include "runtime/core/memory.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Runs of consecutive rows that lie apart in one tensor, and end to end in another.
class Runs {
 public:
  Runs(const Context& context, std::int64_t capacity)
      : Runs(context, ContextInternals::host_of(context), capacity) {}

  void clear() {
    count_ = 0;
    row_numbers_.reset();
  }

  /// Adds rows `begin..end-1` of the tensor in which the runs lie apart.
  void add(std::int64_t begin, std::int64_t end) {
    starts_[count_] = static_cast<std::int32_t>(begin);
    packed_[count_ + 1] = static_cast<std::int32_t>(packed_[count_] + end - begin);
    count_ += end > begin ? 1 : 0;
  }

  /// Takes all the memory that a move needs, once the last run has been added. An operator that writes in
  /// several steps calls this before the first, so that running out of memory leaves nothing half written.
  void prepare();
  void gather(Rows apart, Rows packed);
  void scatter(Rows packed, Rows apart);
  /// Rows `begin..end-1` of that, on the calling thread of the CPU.
  void scatter_part(Rows packed, Rows apart, std::int64_t begin, std::int64_t end) const;
  /// The most rows of `apart` in a task, or 0 if parts are not the way to fill it.
  [[nodiscard]] static std::int64_t rows_in_part(const Context& context, Rows apart);
  /// Each run becomes the first rows of `pattern`, which is as long as any. Only for the CPU.
  void fill(Rows pattern, Rows apart) const;

 private:
  using Table = Scratch<std::int32_t>;

  Runs(const Context& context, const Context& host, std::int64_t capacity)
      : context_(context), starts_(host, capacity), packed_(host, capacity + 1) {
    packed_[0] = 0;
  }

  [[nodiscard]] std::int64_t rows() const { return packed_[count_]; }
  /// Whether to move each row by its own number. A GPU always does.
  [[nodiscard]] bool goes_by_rows() const { return is_gpu(context_) || rows() == count_; }
  [[nodiscard]] std::span<const std::int32_t> row_numbers();
  void copy(Rows from, const Table& sources, Rows to, const Table& targets) const;

  void copy_part(Rows from, const Table& sources, Rows to, const Table& targets, std::int64_t begin,
                 std::int64_t end) const;
  [[nodiscard]] std::span<const std::int32_t> positions() const { return packed_.span().first(count_ + 1); }
  [[nodiscard]] std::int64_t run_of(std::int64_t row) const;

  const Context& context_;
  Table starts_;
  Table packed_;
  std::int64_t count_ = 0;
  std::optional<Table> row_numbers_;  ///< On a GPU, once it is prepared.
};

}  // namespace raglan

namespace raglan::gpu {

/// Run `i` is rows `bounds[i]..bounds[i + 1]-1` of one tensor, and begins at row `starts[i]` of another. For
/// each row of the first tensor, this writes its row number in the second.
[[gnu::weak]] void locate_runs(const Context& context, std::span<const std::int32_t> bounds,
                               std::span<const std::int32_t> starts, std::span<std::int32_t> places);

}  // namespace raglan::gpu
