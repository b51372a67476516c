#include "runtime/ops/along_axis.h"

#include <algorithm>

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

void AlongAxis::for_each_part(const Tensor& out,
                              const std::function<void(Rows, const LodLevel&, Rows)>& visit) const {
  if (out.elements() == 0) return;
  // Every part but the last has the same offsets, and few enough of them to stay in cache.
  constexpr std::int64_t most_sequences = 1 << 15;
  const std::int64_t most = std::min(most_sequences, max_extent / std::max<std::int64_t>(size, 1));
  const Rows rows{TensorInternals::bytes(x), x.dtype(), outer * size, inner};
  const Rows results{TensorInternals::bytes(out), out.dtype(), outer, inner};
  std::optional<LodLevel> sequences;
  for (std::int64_t first = 0; first < outer; first += most) {
    const std::int64_t count = std::min(most, outer - first);
    if (!sequences || count < most) {
      sequences.emplace(offsets_from(count, [&](std::int64_t) { return size; }));
    }
    visit(rows.slice(first * size, (first + count) * size), *sequences, results.slice(first, first + count));
  }
}

void AlongAxis::reduce(const Context& context, Reduction reduction, Divisor divisor, double of_nothing,
                       const Tensor& out) const {
  const std::uint64_t pad = to_element("", of_nothing, out.dtype(), Overflow::refused).bits;
  const auto reduce_part = [&](Rows rows, const LodLevel& sequences, Rows results) {
    SegmentReduce{reduction, rows, sequences, results, nullptr, divisor, pad}.run(context);
  };
  for_each_part(out, std::cref(reduce_part));
}

}  // namespace raglan::ops
