#include "runtime/kernels/row_moves/gather_rows.h"

#include <cstring>

#include "kernels/gather_rows.h"
#include "kernels/scatter_rows.h"
#include "runtime/dispatch/launch.h"
#include "runtime/dispatch/streamed_copy.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan {
namespace {

template <class Index>
void stream_rows(Rows from, Rows numbers, Rows to, std::int32_t zeroed_index) {
  const auto* const indices = reinterpret_cast<const Index*>(numbers.data);
  StreamedCopy copy;
  for (std::int64_t row = 0; row < to.count; ++row) {
    if (indices[row] == zeroed_index) {
      std::memset(to.row(row), 0, to.row_bytes());
    } else {
      copy.add(from.row(indices[row]), to.row(row), to.row_bytes());
    }
  }
}

}  // namespace

void gather_rows(const Context& context, Rows from, Rows indices, Rows to, Absent absent,
                 const ErrorFlag& error_flag) {
  if (to.empty()) return;
  // The kernel reads row 0 in place of an absent row, so it cannot run on an empty `from`. If the indices
  // were range-checked, they all fail the check, and nothing must be written.
  if (from.empty()) {
    if (!error_flag) fill_elements(context, absent.filler, to.tensor());
    return;
  }
  const auto gather = kernels::gather_rows(to.element_size(), indices.dtype);
  const auto stream = indices.dtype == DType::int32 ? stream_rows<std::int32_t> : stream_rows<std::int64_t>;
  const bool streamed =
      !is_gpu(context) && absent.filler == 0 && StreamedCopy::is_worthwhile(gather, to, to.count);
  for_each_task(context, to, grain_of(gather.task_bytes(), 2 * to.row_bytes() + indices.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  streamed ? stream(from, indices.slice(begin, end), to.slice(begin, end), absent.index)
                           : run_kernel(context, gather,
                                        {.x = from.buffer(),
                                         .indices = indices.slice(begin, end).column(),
                                         .absent = absent.index,
                                         .filler = absent.filler,
                                         .out = to.slice(begin, end).buffer()},
                                        error_flag);
                });
}

void scatter_rows(const Context& context, Rows from, std::span<const std::int32_t> indices, Rows to) {
  const auto scatter = kernels::scatter_rows(to.element_size());
  for_each_task(context, from, grain_of(scatter.task_bytes(), 2 * from.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  run_kernel(context, scatter,
                             {.x = from.slice(begin, end).buffer(),
                              .indices = Buffer(subrange(indices, begin, end)),
                              .out = to.buffer()});
                });
}

void find_end_rows(const LodLevel& sequences, End end, std::span<std::int32_t> rows) {
  const std::vector<std::int32_t>& offsets = sequences.offsets32;
  for (std::size_t s = 0; s < rows.size(); ++s) {
    const std::int32_t row = end == End::first ? offsets[s] : offsets[s + 1] - 1;
    rows[s] = row | -static_cast<std::int32_t>(offsets[s] == offsets[s + 1]);
  }
}

void gather_sequence_ends(const Context& context, const Tensor& x, End end, std::uint64_t filler,
                          const Tensor& out) {
  if (is_gpu(context)) {
    gpu::gather_sequence_ends(context, x, end, filler, out);
    return;
  }
  const Scratch<std::int32_t> rows(context, x.lod().sequences());
  find_end_rows(last_level(x.lod()), end, rows.span());
  gather_rows(context, Rows::of(x), Rows::of<std::int32_t>(rows.span()), Rows::of(out), {.filler = filler});
}

}  // namespace raglan
