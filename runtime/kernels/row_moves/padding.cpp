#include "runtime/kernels/row_moves/padding.h"

#include <algorithm>

#include "runtime/dispatch/parallel.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/row_moves/short_runs.h"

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

/// A few rows of padding that stay in L1, from which the padding of every sequence is copied.
class Pattern {
 public:
  Pattern(const Context& context, const std::optional<Tensor>& padding, Rows steps, std::int64_t steps_each)
      : rows{nullptr, steps.dtype, std::min(grain_of(max_bytes, steps.row_bytes()), steps_each), steps.width},
        memory_(context, rows.count * rows.row_bytes()) {
    rows.data = memory_.data();
    fill_rows(context, padding, rows);
  }

  Rows rows;

 private:
  static constexpr std::int64_t max_bytes = 8192;
  Scratch<std::byte> memory_;
};

/// Writes only the padding rows.
void fill_gaps(const Context& context, const std::optional<Tensor>& padding, const Chunk& chunk) {
  const Pattern pattern(context, padding, chunk.steps, chunk.steps_each);
  const std::int64_t most = pattern.rows.count;
  Runs gaps(context, chunk.sequences() + (chunk.steps.count - chunk.rows.count) / most);
  for (std::int64_t s = 0; s < chunk.sequences(); ++s) {
    const std::int64_t end = chunk.first_step(s + 1);
    for (std::int64_t step = chunk.first_pad(s); step < end; step += most) {
      gaps.add(step, std::min(step + most, end));
    }
  }
  gaps.fill(pattern.rows, chunk.steps);
}

void pad_in_order(const Context& context, Rows rows, const LodLevel& sequences,
                  const std::optional<Tensor>& padding, Rows steps) {
  const std::int64_t each = steps.count / sequences.entries();
  const Pattern pattern(context, padding, steps, each);
  const auto pad = [&](std::int64_t first, std::int64_t last) {
    const std::int64_t* const offsets = sequences.offsets.data();
    const std::int64_t row_bytes = rows.row_bytes();
    const Cursor pads(pattern.rows);
    Cursor from(rows.from(offsets[first]));
    Cursor to(steps.slice(first * each, last * each));
    for (std::int64_t s = first; s < last; ++s) {
      const std::int64_t length = offsets[s + 1] - offsets[s];
      to.append(from, length * row_bytes);
      if (!padding) {
        to.next = std::fill_n(to.next, (each - length) * row_bytes, std::byte{0});
        continue;
      }
      for (std::int64_t left = (each - length) * row_bytes; left > 0; left -= pads.end - pads.next) {
        Cursor unread = pads;
        to.append(unread, std::min(left, pads.end - pads.next));
      }
    }
  };
  split_entries(context, steps, sequences.entries(), [each](std::int64_t s) { return s * each; }, pad);
}

void unpad_in_order(const Context& context, Rows steps, const LodLevel& sequences, Rows rows) {
  const auto unpad = [&](std::int64_t first, std::int64_t last) {
    const std::int64_t* const offsets = sequences.offsets.data();
    const std::int64_t each = steps.count / sequences.entries();
    RunAppender runs(steps, rows.slice(offsets[first], offsets[last]));
    for (std::int64_t s = first; s < last; ++s) runs.add(s * each, s * each + offsets[s + 1] - offsets[s]);
  };
  split_entries(
      context, rows, sequences.entries(), [&](std::int64_t s) { return sequences.offsets[s]; }, unpad);
}

}  // namespace

void pad_rows(const Context& context, Rows rows, const LodLevel& sequences,
              const std::optional<Tensor>& padding, Rows steps) {
  if (steps.empty()) return;
  // The C library writes long runs of zeros without reading anything, which a copy cannot do.
  const bool is_mostly_zeros = !padding && !is_gpu(context) && steps.count >= 2 * rows.count;
  if (!rows.empty() && (is_mostly_zeros || are_short_runs(context, steps, sequences.entries()))) {
    pad_in_order(context, rows, sequences, padding, steps);
    return;
  }
  for_each_chunk(context, rows, sequences, steps, [&](Chunk& chunk) {
    is_gpu(context) ? fill_rows(context, padding, chunk.steps) : fill_gaps(context, padding, chunk);
    chunk.runs.scatter(chunk.rows, chunk.steps);
  });
}

void unpad_rows(const Context& context, Rows steps, const LodLevel& sequences, Rows rows) {
  if (rows.empty()) return;
  if (are_short_runs(context, rows, sequences.entries())) {
    unpad_in_order(context, steps, sequences, rows);
    return;
  }
  for_each_chunk(context, rows, sequences, steps,
                 [&](Chunk& chunk) { chunk.runs.gather(chunk.steps, chunk.rows); });
}

}  // namespace raglan
