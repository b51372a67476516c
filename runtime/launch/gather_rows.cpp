#include "runtime/launch/gather_rows.h"

#include <cstring>

#include "kernels/gather_rows.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/memory.h"
#include "runtime/launch/copy.h"
#include "runtime/launch/streamed_copy.h"

namespace raglan {
namespace {

template <class Index>
void stream_rows(Rows from, std::span<const Index> indices, Rows to, std::int32_t zeroed_index) {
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

template <class Index>
void gather_rows(Threads threads, Rows from, std::span<const Index> indices, Rows to, Absent absent) {
  if (to.empty()) return;
  // The kernel reads row 0 in place of an absent one, so there must be a row 0.
  if (from.empty()) {
    fill_elements(threads, absent.filler, to.tensor());
    return;
  }
  const auto gather = kernels::gather_rows(to.element_size(), dtype_of<Index>);
  const bool streamed = absent.filler == 0 && StreamedCopy::suits(to, to.count);
  threads.split(to.count, grain_of(gather.task_bytes, 2 * to.row_bytes() + std::int64_t{sizeof(Index)}),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  if (streamed) {
                    stream_rows(from, part_of(indices, begin, end), to.slice(begin, end), absent.index);
                    return;
                  }
                  // Ids of several dimensions can name more rows than one call counts.
                  for (; begin < end; begin += max_extent) {
                    const std::int64_t stop = std::min(end, begin + max_extent);
                    gather(from.buffer(), Buffer(part_of(indices, begin, stop)), absent.index, absent.filler,
                           to.slice(begin, stop).buffer());
                  }
                });
}

template void gather_rows(Threads, Rows, std::span<const std::int32_t>, Rows, Absent);
template void gather_rows(Threads, Rows, std::span<const std::int64_t>, Rows, Absent);

void gather_sequence_ends(const Context& context, const Tensor& x, End end, std::uint64_t filler,
                          const Tensor& out) {
  const std::vector<std::int32_t>& offsets = last_level(x.lod()).offsets32;
  const Scratch<std::int32_t> rows(context, x.lod().sequences());
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    const std::int32_t row = end == End::first ? offsets[s] : offsets[s + 1] - 1;
    rows.span()[s] = row | -static_cast<std::int32_t>(offsets[s] == offsets[s + 1]);
  }
  gather_rows<std::int32_t>(context, Rows::of(x), rows.span(), Rows::of(out), {.filler = filler});
}

}  // namespace raglan
