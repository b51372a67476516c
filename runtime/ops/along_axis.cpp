#include "runtime/ops/along_axis.h"

#include <algorithm>

#include "runtime/core/recycler.h"

namespace raglan::ops {

AlongAxis::AlongAxis(const Tensor& x, std::int64_t given_axis)
    : x(x), axis(checked_axis("axis", given_axis, x.rank())), size(x.shape()[axis]) {
  for (int other = 0; other < x.rank(); ++other) {
    if (other != axis) (other < axis ? outer : inner) *= x.shape()[other];
  }
}

TensorSpec AlongAxis::reduced_spec(bool keep_dim, DType dtype) const {
  Strides sizes{};
  std::int64_t* end = std::copy_n(x.shape().begin(), axis, sizes.data());
  if (keep_dim) *end++ = 1;
  end = std::copy(x.shape().begin() + axis + 1, x.shape().end(), end);
  return {dtype, checked_shape("the result's shape", std::span(sizes.data(), end), dtype),
          axis == 0 ? Lod() : x.lod()};
}

void AlongAxis::for_each_part(const Context& context, const Tensor& out, const Visit& visit) const {
  if (out.elements() == 0) return;
  // Every part but the last has the same offsets, and few enough of them to stay in cache.
  constexpr std::int64_t most_sequences = 1 << 15;
  const std::int64_t most = std::min(most_sequences, max_extent / std::max<std::int64_t>(size, 1));
  const Rows rows{TensorInternals::bytes(x), x.dtype(), outer * size, inner};
  const Rows results{TensorInternals::bytes(out), out.dtype(), outer, inner};
  const auto lines = [&](std::int64_t count) {
    return LodLevel(offsets_from(count, [&](std::int64_t) { return size; }));
  };
  const LodLevel last = lines((outer - 1) % most + 1);
  if (outer <= most) {
    visit(context, rows, last, results);
    return;
  }
  // Later parts use the first one's scratch, so that nothing can be refused once it has been written.
  Recycler recycler(context.workspace());
  const Context own = ContextInternals::with_workspace(context, recycler);
  const LodLevel whole = lines(most);
  for (std::int64_t first = 0; first < outer; first += most) {
    const std::int64_t end = std::min(first + most, outer);
    visit(own, rows.slice(first * size, end * size), end < outer ? whole : last, results.slice(first, end));
  }
}

void AlongAxis::reduce(const Context& context, Reduction reduction, Divisor divisor, double of_nothing,
                       const Tensor& out) const {
  const std::uint64_t pad = to_element("", of_nothing, out.dtype(), Overflow::refused).bits;
  const auto reduce_part = [&](const Context& own, Rows rows, const LodLevel& sequences, Rows results) {
    SegmentReduce{reduction, rows, sequences, results, nullptr, divisor, pad}.run(own);
  };
  for_each_part(context, out, std::cref(reduce_part));
}

}  // namespace raglan::ops
