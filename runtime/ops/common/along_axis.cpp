#include "runtime/ops/common/along_axis.h"

#include <algorithm>

#include "generators/kernels/segment_reduce/constants.h"
#include "kernels/reduce_short_lines.h"
#include "runtime/core/block_cache.h"
#include "runtime/dispatch/launch.h"

namespace raglan::ops {

AlongAxis::AlongAxis(const Tensor& x, std::int64_t given_axis)
    : x(x), given_axis(given_axis), axis(checked_axis("axis", given_axis, x.rank())), size(x.shape()[axis]) {
  for (int other = 0; other < x.rank(); ++other) {
    if (other != axis) (other < axis ? outer : inner) *= x.shape()[other];
  }
}

TensorSpec AlongAxis::reduced_spec(bool keep_dim, DType dtype) const {
  check_negative_axis_is_dense(x, given_axis, "sequence_pool");
  Strides sizes{};
  std::int64_t* end = std::copy_n(x.shape().begin(), axis, sizes.data());
  if (keep_dim) *end++ = 1;
  end = std::copy(x.shape().begin() + axis + 1, x.shape().end(), end);
  return {dtype, checked_shape("the result's shape", std::span(sizes.data(), end), dtype),
          axis == 0 ? Lod() : x.lod()};
}

std::shared_ptr<const LodLevel> uniform_level(const Context& context, std::int64_t count,
                                              std::int64_t length) {
  return is_gpu(context) ? gpu::cached_uniform_level(context, count, length)
                         : std::make_shared<const LodLevel>(count, [length](std::int64_t) { return length; });
}

void AlongAxis::for_each_range(const Context& context, const RangeVisitor& visit) const {
  // All the parts share one table of offsets, which is small enough to stay in cache.
  constexpr std::int64_t max_sequences = 1 << 15;
  const std::int64_t most = std::min(max_sequences, max_extent / std::max<std::int64_t>(size, 1));
  const std::int64_t each = ceil_div(outer, ceil_div(outer, most));
  const std::shared_ptr<const LodLevel> lines = uniform_level(context, each, size);
  if (each == outer) {
    visit(context, 0, *lines);
    return;
  }
  // Later parts reuse the first part's scratch memory and tables, so that no allocation can fail after output
  // has been written. That needs parts of equal size, so the last part overlaps the one before it.
  BlockCache cache(context.workspace());
  const Context own = ContextInternals::with_workspace(context, cache);
  for (std::int64_t next = 0; next < outer; next += each) visit(own, std::min(next, outer - each), *lines);
}

void AlongAxis::for_each_part(const Context& context, const Tensor& out, const PartVisitor& visit) const {
  if (out.elements() == 0) return;
  const Rows rows{TensorInternals::bytes(x), x.dtype(), outer * size, inner};
  const Rows results{TensorInternals::bytes(out), out.dtype(), outer, inner};
  const auto visit_range = [&](const Context& own, std::int64_t first, const LodLevel& lines) {
    const std::int64_t last = first + lines.entries();
    visit(own, rows.slice(first * size, last * size), lines, results.slice(first, last));
  };
  for_each_range(context, std::cref(visit_range));
}

void AlongAxis::reduce(const Context& context, Reduction reduction, Divisor divisor, Scalar empty_result,
                       const Tensor& out) const {
  if (has_short_lines(context)) {
    reduce_short_lines(context, reduction, divisor, out);
    return;
  }
  const std::uint64_t pad = to_element("", empty_result, out.dtype(), Overflow::refused).bits;
  const auto reduce_part = [&](const Context& own, Rows rows, const LodLevel& sequences, Rows results) {
    SegmentReduce{reduction, rows, sequences, results, nullptr, divisor, pad}.run(own);
  };
  for_each_part(context, out, std::cref(reduce_part));
}

bool AlongAxis::has_short_lines(const Context& context) const {
  return !is_gpu(context) && x.dtype() == DType::float32 && inner == 1 && size > 0 && size <= window_rows;
}

void AlongAxis::reduce_short_lines(const Context& context, Reduction reduction, Divisor divisor,
                                   const Tensor& out) const {
  const auto kernel = kernels::reduce_short_lines(reduction);
  const Rows lines{TensorInternals::bytes(x), x.dtype(), outer, size};
  const Rows results{TensorInternals::bytes(out), out.dtype(), outer, 1};
  for_each_task(context, lines, grain_of(kernel.task_bytes(), lines.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  kernel({.x = lines.slice(begin, end).buffer(),
                          .divisor = static_cast<int>(divisor),
                          .out = results.slice(begin, end).column()});
                });
}

}  // namespace raglan::ops
