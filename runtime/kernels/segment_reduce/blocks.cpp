#include "runtime/kernels/segment_reduce/blocks.h"

#include <utility>

#include "generators/kernels/segment_reduce/block_constants.h"
#include "generators/kernels/segment_reduce/variants.h"
#include "kernels/fold_blocks.h"
#include "runtime/core/element.h"

namespace raglan {
namespace {

/// An upper bound on the number of blocks. A long sequence has more than `block_rows` rows, so its blocks are
/// at least half full on average.
std::int64_t max_blocks(const LodLevel& sequences) {
  return sequences.longest <= block_rows ? 0 : 2 * (sequences.offsets.back() / block_rows + 1);
}

/// Each block needs a row of values, a row of indices, and an entry in each of five tables.
std::int64_t bytes_per_block(std::int64_t width) {
  constexpr std::int64_t element_bytes = sizeof(double) + sizeof(std::int32_t);
  constexpr std::int64_t table_bytes = 5 * sizeof(std::int32_t);
  return width * element_bytes + table_bytes;
}

/// Returns the first long sequence from `s` on, or the number of sequences if there is none.
std::size_t next_long(Bounds offsets, std::size_t s) {
  // In skewed data most sequences are very short, so this skips any group whose total length fits in one
  // block.
  constexpr std::size_t group = 16;
  while (s + 1 < offsets.size()) {
    while (s + group + 1 < offsets.size() && offsets[s + group] - offsets[s] <= block_rows) s += group;
    for (const std::size_t last = std::min(s + group, offsets.size() - 1); s < last; ++s) {
      if (offsets[s + 1] - offsets[s] > block_rows) return s;
    }
  }
  return s;
}

}  // namespace

Blocks::Blocks(const Context& context, const SegmentReduce& job)
    : memory_(context, max_blocks(job.sequences) * bytes_per_block(job.out.width)) {
  const std::int64_t capacity = max_blocks(job.sequences);
  if (capacity == 0) return;
  auto* next = reinterpret_cast<std::int32_t*>(memory_.data() + capacity * job.out.width * sizeof(double));
  const auto take = [&](std::int64_t count) { return Table(std::exchange(next, next + count), count); };
  for (Table* table : {&begins_, &ends_, &first_blocks_, &lengths_, &sequences_}) *table = take(capacity);

  const Bounds offsets = job.sequences.offsets32;
  std::int32_t block_count = 0;
  std::size_t long_count = 0;
  for (std::size_t s = next_long(offsets, 0); s + 1 < offsets.size(); s = next_long(offsets, s + 1)) {
    const std::int32_t end = offsets[s + 1];
    first_blocks_[long_count] = block_count;
    lengths_[long_count] = end - offsets[s];
    sequences_[long_count++] = static_cast<std::int32_t>(s);
    for (std::int32_t row = offsets[s]; row < end; ++block_count) {
      begins_[block_count] = row;
      ends_[block_count] = row += std::min(block_rows, end - row);
    }
  }
  for (Table* table : {&begins_, &ends_}) *table = table->first(block_count);
  for (Table* table : {&first_blocks_, &lengths_, &sequences_}) *table = table->first(long_count);
  const DType dtype =
      accumulates(job.reduction, job.out.dtype) ? compute_dtype(job.out.dtype) : job.out.dtype;
  results_ = {{memory_.data(), dtype, block_count, job.out.width}, job.out_index != nullptr ? next : nullptr};
}

void Blocks::fold(Threads threads, const SegmentReduce& job, FoldKernel kernel) const {
  const auto code = kernel(job.reduction, job.out.dtype);
  const Results out{job.out, job.out_index};
  const std::int64_t count = std::ssize(sequences_);
  const std::int64_t bytes_each = results_.values.count / count * results_.values.row_bytes();
  threads.split(count, grain_of(code.task_bytes(), bytes_each),
                [&](std::int64_t begin, std::int64_t end, int) {
                  code({.values = results_.values.buffer(),
                        .indices = results_.index_buffer(),
                        .first_blocks = Buffer(subrange(first_blocks_, begin, end)),
                        .lengths = Buffer(subrange(lengths_, begin, end)),
                        .sequences = Buffer(subrange(sequences_, begin, end)),
                        .divisor = static_cast<int>(job.divisor),
                        .out = out.values.buffer(),
                        .out_indices = out.index_buffer()});
                });
}

}  // namespace raglan
