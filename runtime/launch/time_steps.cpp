#include "runtime/launch/time_steps.h"

#include <algorithm>

#include "kernels/gather_rows.h"
#include "kernels/scatter_rows.h"
#include "runtime/core/lod_levels.h"
#include "runtime/launch/copy_runs.h"

namespace raglan {
namespace {

/// Where the children are rows. Row `k` of step `t` is `t` rows after the start of the `k`th sequence, so one
/// table of starts serves every step. Calls `move(batch from row t, starts, part of step t)`.
void move_rows(const Context& context, const RankTable& table, Rows batch, const TensorList& steps,
               std::int64_t task_bytes, const auto& move) {
  const std::vector<std::int32_t>& offsets = last_level(table.lod()).offsets32;
  const std::int64_t sequences = table.longer_than(0);
  const Scratch<std::int32_t> starts(context, sequences);
  const Scratch<std::int32_t> rows_before(context, sequences + 1);
  rows_before[0] = 0;
  for (std::int64_t k = 0; k < sequences; ++k) {
    starts[k] = offsets[table.indices()[k]];
    rows_before[k + 1] = static_cast<std::int32_t>(rows_before[k] + table.lengths()[k]);
  }

  const auto move_block = [&](std::int64_t first, std::int64_t last, std::int64_t first_step, std::int64_t last_step) {
    for (std::int64_t t = first_step; t < last_step; ++t) {
      const Rows step{TensorInternals::bytes(steps[t]), batch.dtype, steps[t].shape()[0], batch.width};
      const std::int64_t alive = std::min(last, step.count);
      move(batch.from(t), part_of(starts.span(), first, alive), step.slice(first, alive));
    }
  };
  // A block of neighbours in the table goes through all its steps before the next starts. That keeps few
  // enough places in the batch open for the cache and the prefetcher to follow them.
  constexpr std::int64_t block_sequences = 32;
  Threads(context).split(
      batch.count, grain_of(task_bytes, 2 * batch.row_bytes()), [&](std::int64_t begin, std::int64_t end, int) {
        const auto sequence_of = [&](std::int64_t row) {
          return std::ranges::upper_bound(rows_before.span(), row) - rows_before.span().begin() - 1;
        };
        std::int64_t k = sequence_of(begin);
        const std::int64_t cut = sequence_of(end);
        if (begin > rows_before[k]) {
          move_block(k, k + 1, begin - rows_before[k], std::min<std::int64_t>(end, rows_before[k + 1]) - rows_before[k]);
          if (++k > cut) return;
        }
        for (; k < cut; k += block_sequences) move_block(k, std::min(k + block_sequences, cut), 0, table.lengths()[k]);
        move_block(cut, cut + 1, 0, end - rows_before[cut]);
      });
}

/// Where the children are entries of an inner level, each a run of rows. Calls `move(runs, step)`.
void move_runs(const Context& context, const RankTable& table, const Lod& lod, const TensorList& steps, const auto& move) {
  const std::vector<std::int64_t>& offsets = last_level(table.lod()).offsets;
  Runs runs(context, table.size());
  for (std::int64_t t = 0; t < std::ssize(steps); ++t) {
    runs.clear();
    for (const std::int64_t entry : table.indices().first(table.longer_than(t))) {
      const std::int64_t child = offsets[entry] + t;
      runs.add(first_row(lod, table.level() + 1, child), first_row(lod, table.level() + 1, child + 1));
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

void batch_to_steps(const Context& context, const RankTable& table, const Tensor& batch, const TensorList& steps) {
  const Rows all = Rows::of(batch);
  if (all.empty()) return;
  if (batch.lod().depth() > table.level() + 1) {
    move_runs(context, table, batch.lod(), steps, [&](const Runs& runs, Rows step) { runs.gather(context, all, step); });
    return;
  }
  const auto gather = kernels::gather_rows(all.element_size(), DType::int32);
  move_rows(context, table, all, steps, gather.task_bytes, [&](Rows from, std::span<const std::int32_t> starts, Rows step) {
    gather(from.buffer(), Buffer(starts), -1, 0, step.buffer());
  });
}

void steps_to_batch(const Context& context, const RankTable& table, const TensorList& steps, const Lod& batch_lod, const Tensor& batch) {
  const Rows all = Rows::of(batch);
  if (all.empty()) return;
  if (batch_lod.depth() > table.level() + 1) {
    move_runs(context, table, batch_lod, steps, [&](const Runs& runs, Rows step) { runs.scatter(context, step, all); });
    return;
  }
  const auto scatter = kernels::scatter_rows(all.element_size());
  move_rows(context, table, all, steps, scatter.task_bytes, [&](Rows to, std::span<const std::int32_t> starts, Rows step) {
    scatter(step.buffer(), Buffer(starts), to.buffer());
  });
}

}  // namespace raglan
