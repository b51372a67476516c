#include "runtime/kernels/row_moves/padding.h"

#include <algorithm>

#include "runtime/dispatch/parallel.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/row_moves/copy_runs.h"

namespace raglan {
namespace {

/// A range of sequences whose padded rows can be indexed in 32 bits. It is nearly always the whole batch.
struct Chunk {
  Chunk(const Context& context, const LodLevel& level, std::span<const std::int64_t> offsets,
        std::int64_t steps_each, Rows rows, Rows steps)
      : offsets(offsets),
        steps_each(steps_each),
        rows(rows),
        steps(steps),
        runs(context, sequences(), &level) {
    for (std::int64_t s = 0; s < sequences(); ++s) runs.add(first_step(s), first_pad(s));
    runs.prepare();
  }

  [[nodiscard]] std::int64_t sequences() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::int64_t first_step(std::int64_t s) const { return s * steps_each; }
  [[nodiscard]] std::int64_t first_pad(std::int64_t s) const {
    return first_step(s) + offsets[s + 1] - offsets[s];
  }

  std::span<const std::int64_t> offsets;
  std::int64_t steps_each;
  Rows rows, steps;
  Runs runs;  ///< Where the sequences' rows are in the padded tensor.
};

/// The recursion prepares every chunk before it visits any, so running out of memory there leaves nothing
/// written.
void for_each_chunk(const Context& context, Rows rows, const LodLevel& sequences, Rows steps,
                    const auto& visit, std::int64_t first = 0) {
  const std::span<const std::int64_t> offsets = sequences.offsets;
  const std::int64_t each = steps.count / sequences.entries();
  const std::int64_t last = std::min(first + max_extent / each, sequences.entries());
  Chunk chunk(context, sequences, subrange(offsets, first, last + 1), each,
              rows.slice(offsets[first], offsets[last]), steps.slice(first * each, last * each));
  if (last < sequences.entries()) for_each_chunk(context, rows, sequences, steps, visit, last);
  visit(chunk);
}

void fill_rows(const Context& context, const std::optional<Tensor>& padding, Rows rows) {
  if (padding) {
    const Rows row{TensorInternals::bytes(*padding), rows.dtype, 1, padding->elements()};
    copy_elements(context, row.tensor(), rows.tensor());
  } else {
    fill_elements(context, 0, rows.tensor());
  }
}

/// Writes only the padding rows, by copying from a few rows of padding that stay in L1.
void fill_gaps(const Context& context, const std::optional<Tensor>& padding, const Chunk& chunk) {
  constexpr std::int64_t pattern_bytes = 8192;
  const std::int64_t most = std::min(grain_of(pattern_bytes, chunk.steps.row_bytes()), chunk.steps_each);
  const Scratch<std::byte> memory(context, most * chunk.steps.row_bytes());
  const Rows pattern{memory.data(), chunk.steps.dtype, most, chunk.steps.width};
  fill_rows(context, padding, pattern);

  Runs gaps(context, chunk.sequences() + (chunk.steps.count - chunk.rows.count) / most);
  for (std::int64_t s = 0; s < chunk.sequences(); ++s) {
    const std::int64_t end = chunk.first_step(s + 1);
    for (std::int64_t step = chunk.first_pad(s); step < end; step += most) {
      gaps.add(step, std::min(step + most, end));
    }
  }
  gaps.fill(pattern, chunk.steps);
}

}  // namespace

void pad_rows(const Context& context, Rows rows, const LodLevel& sequences,
              const std::optional<Tensor>& padding, Rows steps) {
  if (steps.empty()) return;
  for_each_chunk(context, rows, sequences, steps, [&](Chunk& chunk) {
    is_gpu(context) ? fill_rows(context, padding, chunk.steps) : fill_gaps(context, padding, chunk);
    chunk.runs.scatter(chunk.rows, chunk.steps);
  });
}

void unpad_rows(const Context& context, Rows steps, const LodLevel& sequences, Rows rows) {
  if (rows.empty()) return;
  for_each_chunk(context, rows, sequences, steps,
                 [&](Chunk& chunk) { chunk.runs.gather(chunk.steps, chunk.rows); });
}

}  // namespace raglan
