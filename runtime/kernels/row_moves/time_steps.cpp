#include "runtime/kernels/row_moves/time_steps.h"

#include <algorithm>

#include "kernels/move_steps.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/parallel.h"
#include "runtime/dispatch/streamed_copy.h"
#include "runtime/kernels/row_moves/copy_runs.h"

namespace raglan {
namespace {

/// Moves a batch whose ranked level is its last level, so that a time step has one row of each sequence.
class RowMove {
 public:
  RowMove(const Context& context, const RankTable& table, Rows batch, const TensorList& steps, StepMove move)
      : batch_(batch),
        steps_(steps),
        move_(move),
        kernel_(kernels::move_steps(batch.element_size(), move)),
        starts_(context, table.longer_than(0)),
        rows_before_(context, table.longer_than(0) + 1),
        alive_(context, table.longest()),
        step_rows_(context, table.longest()) {
    const std::vector<std::int32_t>& offsets = last_level(table.lod()).offsets32;
    const std::span<const std::int64_t> indices = table.indices();
    const std::span<const std::int64_t> lengths = table.lengths();
    rows_before_[0] = 0;
    for (std::int64_t k = 0, row = 0; k < std::ssize(starts_.span()); ++k) {
      starts_[k] = offsets[indices[k]];
      rows_before_[k + 1] = static_cast<std::int32_t>(row += lengths[k]);
    }
    const std::byte* const first = TensorInternals::bytes(steps[0]);
    for (std::int64_t t = 0, row = 0; t < std::ssize(steps); row += alive_[t++]) {
      alive_[t] = static_cast<std::int32_t>(steps[t].shape()[0]);
      step_rows_[t] = static_cast<std::int32_t>(row);
      steps_are_contiguous_ =
          steps_are_contiguous_ &&
          static_cast<const std::byte*>(steps[t].data()) - first == row * batch.row_bytes();
    }
    if (!steps_are_contiguous_) std::ranges::fill(step_rows_.span(), 0);
  }

  void run(Threads threads) const {
    const bool streamed = StreamedCopy::is_worthwhile(kernel_, batch_, batch_.count);
    threads.split(batch_.count, grain_of(kernel_.task_bytes(), 2 * batch_.row_bytes()),
                  [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                    streamed ? stream_rows(begin, end) : move_rows(begin, end);
                  });
  }

 private:
  /// Sequences that are adjacent in the rank table. A block goes through all its time steps before the next
  /// block starts, which keeps the number of memory streams small enough for the cache and the prefetcher.
  struct Block {
    std::int64_t first, last, first_step, last_step;
  };
  static constexpr std::int64_t min_block = 4;

  /// Splits rows `begin..end-1` into blocks of up to `size` sequences. The rows are numbered as if the
  /// sequences were sorted in the table's order.
  void for_each_block(std::int64_t begin, std::int64_t end, std::int64_t size, const auto& visit) const {
    const auto sequence_of = [&](std::int64_t row) {
      return std::ranges::upper_bound(rows_before_.span(), row) - rows_before_.span().begin() - 1;
    };
    const auto length = [&](std::int64_t k) { return std::int64_t{rows_before_[k + 1] - rows_before_[k]}; };
    std::int64_t k = sequence_of(begin);
    const std::int64_t cut = sequence_of(end);
    if (begin > rows_before_[k]) {
      visit(Block{k, k + 1, begin - rows_before_[k], std::min(end - rows_before_[k], length(k))});
      if (++k > cut) return;
    }
    for (; k < cut; k += size) visit(Block{k, std::min(k + size, cut), 0, length(k)});
    if (end > rows_before_[cut]) visit(Block{cut, cut + 1, 0, end - rows_before_[cut]});
  }

  void move_rows(std::int64_t begin, std::int64_t end) const {
    constexpr std::int64_t block_bytes = 2048;
    // Steps in separate buffers need a kernel call each, so larger blocks amortize the calls.
    const std::int64_t size =
        std::max<std::int64_t>(block_bytes / batch_.row_bytes(), steps_are_contiguous_ ? min_block : 32);
    for_each_block(begin, end, size, [this](Block block) {
      const std::int64_t steps_at_once = steps_are_contiguous_ ? block.last_step - block.first_step : 1;
      for (std::int64_t t = block.first_step; t < block.last_step; t += steps_at_once) {
        Rows from = batch_;
        Rows to{TensorInternals::bytes(steps_[steps_are_contiguous_ ? 0 : t]), batch_.dtype,
                steps_are_contiguous_ ? batch_.count : alive_[t], batch_.width};
        if (move_ == StepMove::into_batch) std::swap(from, to);
        kernel_({.x = from.buffer(),
                 .starts = Buffer(starts_.span(), block.first, block.last),
                 .step_rows = Buffer(step_rows_.span()),
                 .alive = Buffer(alive_.span(), t, t + steps_at_once),
                 .out = to.buffer()});
      }
    });
  }

  void stream_rows(std::int64_t begin, std::int64_t end) const {
    StreamedCopy copy;
    const std::int64_t bytes = batch_.row_bytes();
    for_each_block(begin, end, min_block, [&](Block block) {
      for (std::int64_t t = block.first_step; t < block.last_step; ++t) {
        for (std::int64_t k = block.first; k < std::min<std::int64_t>(block.last, alive_[t]); ++k) {
          std::byte* from = batch_.data + (starts_[k] + t) * bytes;
          std::byte* to = TensorInternals::bytes(steps_[t]) + k * bytes;
          if (move_ == StepMove::into_batch) std::swap(from, to);
          copy.add(from, to, bytes);
        }
      }
    });
  }

  Rows batch_;
  const TensorList& steps_;
  StepMove move_;
  decltype(kernels::move_steps(1, {})) kernel_;
  Scratch<std::int32_t> starts_, rows_before_;  // For each non-empty sequence, in the table's order.
  Scratch<std::int32_t> alive_, step_rows_;     // For each step.
  bool steps_are_contiguous_ = true;  // The steps are one buffer, as `lod_tensor_to_array` makes them.
};

/// Moves a batch that has levels below the ranked level, so that a time step has a run of rows from each
/// ranked entry. Calls `move(runs, step)` for each step.
void move_runs(const Context& context, const RankTable& table, const Lod& lod, const TensorList& steps,
               const auto& move) {
  const std::vector<std::int64_t>& offsets = last_level(table.lod()).offsets;
  Runs runs(context, table.size());
  for (std::int64_t t = 0; t < std::ssize(steps); ++t) {
    runs.clear();
    for (const std::int64_t entry : table.indices().first(table.longer_than(t))) {
      const std::int64_t child = offsets[entry] + t;
      runs.add(FirstRows(lod, table.level() + 1)[child], FirstRows(lod, table.level() + 1)[child + 1]);
    }
    move(runs, Rows::of(steps[t]));
  }
}

}  // namespace

std::vector<std::int64_t> children_at_step(const RankTable& table, std::int64_t step) {
  const std::span<const std::int64_t> alive = table.indices().first(table.longer_than(step));
  const std::vector<std::int64_t>& offsets = last_level(table.lod()).offsets;
  std::vector<std::int64_t> children(alive.size());
  std::ranges::transform(alive, children.begin(), [&](std::int64_t entry) { return offsets[entry] + step; });
  return children;
}

void move_steps(const Context& context, const RankTable& table, const Lod& batch_lod, const Tensor& batch,
                const TensorList& steps, StepMove move) {
  const Rows all = Rows::of(batch);
  if (all.empty()) return;
  if (is_gpu(context)) {
    gpu::move_steps(context, table, batch_lod, all, steps, move);
  } else if (batch_lod.depth() > table.level() + 1) {
    move_runs(context, table, batch_lod, steps, [&](Runs& runs, Rows step) {
      move == StepMove::out_of_batch ? runs.gather(all, step) : runs.scatter(step, all);
    });
  } else {
    RowMove(context, table, all, steps, move).run(context);
  }
}

}  // namespace raglan
