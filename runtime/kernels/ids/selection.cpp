#include "runtime/kernels/ids/selection.h"

#include <algorithm>
#include <utility>

#include "generators/kernels/ids/constants.h"
#include "kernels/mark_rows.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/copy/contiguous.h"
#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan {
namespace {

/// Returns the tokens sorted, without those that are out of the range of the ids' dtype.
std::vector<std::int64_t> searchable(IntList tokens, DType dtype) {
  std::vector<std::int64_t> sorted(tokens.begin(), tokens.end());
  std::erase_if(sorted, [&](std::int64_t token) {
    return dtype == DType::int32 && !std::in_range<std::int32_t>(token);
  });
  std::ranges::sort(sorted);
  return sorted;
}

/// Sets `unlisted_mark` for each id that is not in `tokens`, and `changed_mark` for each id that differs from
/// the one before it. `marks` is host memory.
void mark_rows(const Context& context, Rows ids, std::span<const std::int64_t> tokens, std::uint8_t* marks) {
  if (ids.empty()) return;
  constexpr std::size_t max_linear_search = 32;
  const auto kernel =
      kernels::mark_rows(ids.dtype, tokens.size() <= max_linear_search ? Search::linear : Search::binary);
  const Uploaded uploaded_tokens(context, tokens);
  const Scratch<std::uint8_t> on_gpu(context, is_gpu(context) ? ids.count : 0);
  const std::span written(is_gpu(context) ? on_gpu.data() : marks, ids.count);
  const auto mark = [&](std::int64_t begin, std::int64_t end, std::int64_t lag) {
    run_kernel(context, kernel,
               {.ids = ids.slice(begin, end).column(),
                .ids_before = ids.slice(begin - lag, end - lag).column(),
                .tokens = Buffer(uploaded_tokens.span()),
                .marks = Buffer(subrange(written, begin, end))});
  };
  mark(0, 1, 0);
  for_each_task(context, ids.from(1), grain_of(kernel.task_bytes(), ids.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) { mark(begin + 1, end + 1, 1); });
  if (is_gpu(context)) gpu::download(context, marks, on_gpu.data(), written.size());
}

}  // namespace

Selection::Selection(const Context& context, const Tensor& ids, IntList tokens, Repeats repeats)
    : spec_(ids.spec()), rows_(ContextInternals::host_of(context), ids.elements()) {
  const Context host = ContextInternals::host_of(context);
  const std::int64_t count = ids.elements();
  const Scratch<std::uint8_t> marks(host, count + 1);
  const Scratch<std::int32_t> kept_before(host, count + 1);
  mark_rows(context, Rows::of(*ContiguousInput(context, ids).get()), searchable(tokens, ids.dtype()),
            marks.data());

  // A run of repeated ids ends at a sequence boundary.
  const std::vector<std::int64_t>& offsets = last_level(ids.lod()).offsets;
  marks[count] = 0;
  for (const std::int64_t first : offsets) marks[first] |= changed_mark;

  const int needed = unlisted_mark | (repeats == Repeats::merged ? changed_mark : 0);
  std::int32_t kept = 0;
  for (std::int32_t row = 0; row < count; ++row) {
    kept_before[row] = kept;
    rows_[kept] = row;
    kept += (marks[row] & needed) == needed ? 1 : 0;
  }
  if (kept == count) return;
  kept_before[count] = kept;
  std::vector<std::int64_t> rebuilt(offsets.size());
  std::ranges::transform(offsets, rebuilt.begin(), [&](std::int64_t row) { return kept_before[row]; });
  spec_.shape[0] = kept;
  spec_.lod = with_last_level(ids.lod(), std::move(rebuilt));
}

void Selection::gather(const Context& context, const Tensor& x, const Tensor& out) const {
  const ContiguousInput from(context, x);
  const ContiguousOutput to(context, &out);
  const Uploaded<std::int32_t> rows(context, rows_.span().first(spec_.shape[0]));
  gather_rows(context, Rows::of(*from.get()), Rows::of(rows.span()), Rows::of(*to.get()));
  to.write_back(context);
}

}  // namespace raglan
