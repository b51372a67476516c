#include "runtime/kernels/row_moves/copy_runs.h"

#include <algorithm>

#include "kernels/copy_runs.h"
#include "runtime/dispatch/launch.h"
#include "runtime/dispatch/streamed_copy.h"
#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan {

void Runs::prepare() {
  if (!is_gpu(context_) || row_numbers_) return;
  const std::span<const std::int32_t> starts = starts_.span().first(count_);
  const std::span numbers = row_numbers_.emplace(context_, rows_).span();
  if (built_from_ != nullptr) {
    gpu::locate_runs(context_, LodTable(context_, positions(), *built_from_).span(),
                     LodTable(context_, starts, *built_from_).span(), numbers);
  } else if (rows_ == count_) {
    gpu::upload(context_, numbers.data(), starts.data(), starts.size_bytes());
  } else {
    gpu::locate_runs(context_, Uploaded(context_, positions()).span(), Uploaded(context_, starts).span(),
                     numbers);
  }
}

std::span<const std::int32_t> Runs::row_numbers() {
  prepare();
  return row_numbers_ ? row_numbers_->span() : starts_.span().first(count_);
}

void Runs::gather(Rows scattered, Rows contiguous) {
  if (moves_single_rows()) {
    gather_rows(context_, scattered, Rows::of(row_numbers()), contiguous);
  } else {
    copy(scattered, starts_, contiguous, offsets_);
  }
}

void Runs::scatter(Rows contiguous, Rows scattered) {
  if (moves_single_rows()) {
    scatter_rows(context_, contiguous, row_numbers(), scattered);
  } else {
    copy(contiguous, offsets_, scattered, starts_);
  }
}

void Runs::fill(Rows pattern, Rows scattered) const {
  const Table zeros(context_, count_);
  std::ranges::fill(zeros.span(), 0);
  copy(pattern, zeros, scattered, starts_);
}

std::int64_t Runs::run_of(std::int64_t row) const {
  return std::ranges::upper_bound(positions(), row) - positions().begin() - 1;
}

void Runs::copy_part(Rows from, const Table& sources, Rows to, const Table& targets, std::int64_t begin,
                     std::int64_t end) const {
  const std::int64_t first = run_of(begin);
  const std::int64_t last = run_of(end - 1) + 1;
  const auto stretches = [&](Rows rows) -> Buffer {
    return {rows.data, rows.element_size(), {(end - begin) * rows.width, 1}, {rows.count, rows.width}};
  };
  kernels::copy_runs(to.element_size())({.x = stretches(from),
                                         .sources = Buffer(subrange(sources.span(), first, last)),
                                         .targets = Buffer(subrange(targets.span(), first, last)),
                                         .positions = Buffer(subrange(positions(), first, last + 1)),
                                         .begin = static_cast<std::int32_t>(begin),
                                         .end = static_cast<std::int32_t>(end),
                                         .out = stretches(to)});
}

void Runs::copy(Rows from, const Table& sources, Rows to, const Table& targets) const {
  if (count_ == 0 || to.empty()) return;
  const Threads threads = context_;
  const auto kernel = kernels::copy_runs(to.element_size());
  const std::int64_t grain = grain_of(kernel.task_bytes(), 2 * to.row_bytes());
  const auto stream_rows = [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    StreamedCopy copy;
    for (std::int64_t run = run_of(begin); begin < end; begin = offsets_[++run]) {
      const std::int64_t skipped = begin - offsets_[run];
      const std::int64_t count = std::min<std::int64_t>(offsets_[run + 1], end) - begin;
      copy.add(from.row(sources[run] + skipped), to.row(targets[run] + skipped), count * to.row_bytes());
    }
  };
  // The runs may cover only a part of `to`, so their count is scaled up to the whole of it.
  if (StreamedCopy::is_worthwhile(kernel, to, count_ * to.count / rows_)) {
    threads.split(rows_, grain, stream_rows);
    return;
  }
  // Each kernel call copies at most `grain` rows, so that its element count fits in 32 bits.
  threads.split(rows_, grain, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    for (; begin < end; begin += grain) {
      copy_part(from, sources, to, targets, begin, std::min(begin + grain, end));
    }
  });
}

}  // namespace raglan
